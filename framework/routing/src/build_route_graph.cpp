#include "roadtest/routing/build_route_graph.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <utility>

#include <fmt/format.h>

#include "change_stretches.hpp"

namespace roadtest {
namespace {

constexpr double finest_resolution = 0.01;
constexpr double coarsest_resolution = 1000;

/// No two points that round to one node are this far apart, in metres.
constexpr double node_diameter = 2;

/// Metres that CARLA's single precision cannot tell apart across a town. Many pieces are a whole number of
/// steps long, or end on a half metre: without this margin, rounding would give parallel lanes different
/// costs, and routes would change lane to save a sample.
constexpr double grain = 3e-5;

/// Halves go to the even metre, as in NumPy.
double whole_metres(double value) {
  const double half = std::floor(value) + 0.5;
  return std::nearbyint(std::abs(value - half) < grain ? half : value) + 0.0;  // Adding 0 turns -0 into 0.
}

/// One pair of the topology, sampled.
struct Piece {
  LaneId lane{};
  Waypoint end;  ///< The successor's entry, or a dead end's own exit.
  RoutePiece nodes;
  std::int64_t samples = 0;
  /// The only sample of a piece that is shorter than the resolution. It may lie on a later lane.
  std::optional<Waypoint> only_sample;
};

class GraphBuilder {
 public:
  GraphBuilder(const Map& map, double resolution) : map_(map) {
    graph_.resolution = resolution;
    graph_.lanes.resize(map.lanes().size());
  }

  RouteGraph build() && {
    for (const TopologyPair& pair : map_.topology()) add_piece(pair);
    for (const Piece& piece : pieces_) add_loose_end(piece);
    for (const Piece& piece : pieces_) add_change_edges(piece);
    for (std::size_t i = 0; i < graph_.lanes.size(); ++i) add_ways_on(id_at<LaneId>(i));
    return std::move(graph_);
  }

 private:
  /// Geometry records meet only to about a millimetre, so a lane's last s is read from the lane's own side.
  Vec3 position(Waypoint at) const {
    constexpr double inside = 1e-9;
    const Lane& lane = map_.lane(at.lane);
    return map_.pose({at.lane, std::max(lane.s_min, std::min(at.s, lane.s_max - inside))}).position;
  }

  bool within_a_step(Vec3 a, Vec3 b) const { return distance(a, b) <= graph_.resolution + grain; }

  /// Samples count from 1, as the entry is not one.
  Waypoint sample(LaneId lane, std::int64_t number) const {
    return {lane, map_.lane(lane).s_after(static_cast<double>(number) * graph_.resolution)};
  }

  std::int64_t samples_that_fit(LaneId lane) const {
    return static_cast<std::int64_t>(map_.lane(lane).length() / graph_.resolution);
  }

  /// Sampling stops within one step of `end` in a straight line, or with the lane if it never comes so near.
  std::int64_t count_samples(LaneId lane, Vec3 end) const {
    const std::int64_t most = samples_that_fit(lane);
    std::int64_t count = 0;
    while (count < most && !within_a_step(position(sample(lane, count + 1)), end)) ++count;
    return count;
  }

  RouteNodeId node_at(Vec3 point) {
    const Vec3 rounded{whole_metres(point.x), whole_metres(point.y), whole_metres(point.z)};
    const auto [entry, is_new] =
        node_ids_.try_emplace({rounded.x, rounded.y, rounded.z}, id_at<RouteNodeId>(graph_.nodes.size()));
    if (is_new) graph_.nodes.push_back({.position = rounded});
    return entry->second;
  }

  /// It replaces an earlier edge between the same nodes, as in CARLA.
  void add_edge(RouteNodeId from, const RouteEdge& edge) {
    std::vector<RouteEdge>& edges = graph_.nodes[index_of(from)].edges;
    if (const auto earlier = std::ranges::find(edges, edge.to, &RouteEdge::to); earlier != edges.end()) {
      *earlier = edge;
    } else {
      edges.push_back(edge);
    }
  }

  void add_piece(const TopologyPair& pair) {
    Piece piece{.lane = pair.from.lane, .end = pair.to};
    const Vec3 entry = position(pair.from);
    const Vec3 end = position(pair.to);
    if (!within_a_step(entry, end)) {
      piece.samples = count_samples(piece.lane, end);
    } else {
      const std::vector<Waypoint> ahead = map_.next(pair.from, graph_.resolution);
      if (ahead.empty()) return;
      piece.samples = 1;
      piece.only_sample = ahead.front();
    }
    piece.nodes = {node_at(entry), node_at(end)};
    add_edge(piece.nodes.entry, {.to = piece.nodes.exit, .cost = piece.samples + 1, .lane = piece.lane});
    RouteLane& lane = graph_.lanes[index_of(piece.lane)];
    lane.piece = piece.nodes;
    link_costs_[{piece.lane, piece.end.lane}] = link_cost(piece);
    pieces_.push_back(piece);
  }

  /// A path over CARLA's graph never takes an edge from a node to itself, so a scrap of a lane is free. A
  /// whole ring is not.
  std::int64_t link_cost(const Piece& piece) const {
    if (piece.nodes.entry != piece.nodes.exit) return piece.samples + 1;
    return map_.lane(piece.lane).length() < node_diameter ? 0 : samples_that_fit(piece.lane);
  }

  void add_loose_end(const Piece& piece) {
    const LaneId lane = piece.end.lane;
    std::optional<RoutePiece>& nodes = graph_.lanes[index_of(lane)].piece;
    if (nodes) return;
    const std::int64_t samples = samples_that_fit(lane);
    graph_.loose_ends.push_back({.position = position(sample(lane, samples))});
    nodes = {piece.nodes.exit, static_cast<RouteNodeId>(-std::ssize(graph_.loose_ends))};
    if (samples > 0) add_edge(nodes->entry, {.to = nodes->exit, .cost = samples + 1, .lane = lane});
  }

  /// The entry of the neighbouring piece, if the mark at `at` lets a vehicle cross to it.
  std::optional<RouteNodeId> change_target(Waypoint at, Side side) const {
    const std::optional<Waypoint> beside = map_.beside(at, side);
    if (!beside || !driving_lanes.contains(map_.lane(beside->lane).type)) return std::nullopt;
    const std::optional<RoutePiece>& piece = graph_.lane(beside->lane).piece;
    if (!piece || !map_.mark(at, side).crossable) return std::nullopt;
    return piece->entry;
  }

  void add_change_edges(const Piece& piece) {
    if (map_.lane(piece.lane).junction) return;
    for (const Side side : {Side::right, Side::left}) {
      for (std::int64_t number = 1; number <= piece.samples; ++number) {
        const auto target = change_target(piece.only_sample.value_or(sample(piece.lane, number)), side);
        if (!target) continue;
        add_edge(piece.nodes.entry, {.to = *target, .option = change_to(side), .lane = piece.lane});
        break;
      }
    }
  }

  void add_ways_on(LaneId id) {
    const Lane& lane = map_.lane(id);
    if (!driving_lanes.contains(lane.type)) return;
    RouteLane& ways = graph_.lanes[index_of(id)];
    for (const LaneId next : lane.successors) {
      if (!driving_lanes.contains(map_.lane(next).type)) continue;
      const auto cost = link_costs_.find({id, next});
      ways.links.push_back({next, cost == link_costs_.end() ? 0 : cost->second});
    }
    ways.to_left = change_stretches(map_, id, Side::left);
    ways.to_right = change_stretches(map_, id, Side::right);
  }

  const Map& map_;
  RouteGraph graph_;
  std::vector<Piece> pieces_;
  std::map<std::array<double, 3>, RouteNodeId> node_ids_;
  std::map<std::pair<LaneId, LaneId>, std::int64_t> link_costs_;
};

}  // namespace

RouteGraph build_route_graph(const Map& map, double resolution) {
  if (std::isnan(resolution) || resolution < finest_resolution || resolution > coarsest_resolution) {
    throw InputError(fmt::format("a route's sampling resolution must be from {} m to {} m, not {} m",
                                 finest_resolution, coarsest_resolution, resolution));
  }
  return GraphBuilder(map, resolution).build();
}

}  // namespace roadtest
