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

/// Two points that round to the same node are always less than this many metres apart.
constexpr double node_diameter = 2;

/// The rounding error of CARLA's single-precision positions, in metres. Many lanes are a whole number of
/// sample steps long, or end on a half metre. Without this tolerance, rounding would give parallel lanes
/// different costs, and routes would change lane to save a sample.
constexpr double float_tolerance = 3e-5;

/// Rounds half to even, as NumPy does.
double round_to_metres(double value) {
  const double half = std::floor(value) + 0.5;
  return std::nearbyint(std::abs(value - half) < float_tolerance ? half : value) +
         0.0;  // Adding 0 turns -0 into 0.
}

/// One driving lane of one lane section, sampled up to the entry of one successor.
struct Piece {
  LaneId lane{};
  Waypoint end;  ///< Where the piece ends: the start of the next lane, or the end of `lane` if none follows.
  RoutePiece nodes;
  std::int64_t samples = 0;
  /// The single sample of a piece that is shorter than the resolution. It may lie on a following lane.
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
    for (std::size_t i = 0; i < graph_.lanes.size(); ++i) add_lane_links(id_at<LaneId>(i));
    return std::move(graph_);
  }

 private:
  /// The position of a waypoint. Consecutive geometry records can be a millimetre apart, so a lane's end is
  /// evaluated just inside the lane.
  Vec3 position(Waypoint at) const {
    constexpr double inside = 1e-9;
    const Lane& lane = map_.lane(at.lane);
    return map_.pose({at.lane, std::max(lane.s_min, std::min(at.s, lane.s_max - inside))}).position;
  }

  bool within_a_step(Vec3 a, Vec3 b) const { return distance(a, b) <= graph_.resolution + float_tolerance; }

  /// The lane's sample with this number. Sample 1 is one step after the lane's entry.
  Waypoint sample(LaneId lane, std::int64_t number) const {
    return {lane, map_.lane(lane).s_after(static_cast<double>(number) * graph_.resolution)};
  }

  std::int64_t samples_that_fit(LaneId lane) const {
    return static_cast<std::int64_t>(map_.lane(lane).length() / graph_.resolution);
  }

  /// Counts samples until one is within a step of `end` in a straight line, or the lane ends.
  std::int64_t count_samples(LaneId lane, Vec3 end) const {
    const std::int64_t most = samples_that_fit(lane);
    std::int64_t count = 0;
    while (count < most && !within_a_step(position(sample(lane, count + 1)), end)) ++count;
    return count;
  }

  RouteNodeId node_at(Vec3 point) {
    const Vec3 rounded{round_to_metres(point.x), round_to_metres(point.y), round_to_metres(point.z)};
    const auto [entry, is_new] =
        node_ids_.try_emplace({rounded.x, rounded.y, rounded.z}, id_at<RouteNodeId>(graph_.nodes.size()));
    if (is_new) graph_.nodes.push_back({.position = rounded});
    return entry->second;
  }

  /// Adds an edge, which replaces any earlier edge between the same two nodes, as in CARLA.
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

  /// The cost of driving a lane to one successor. CARLA's paths skip self-loops, so a very short lane whose
  /// ends round to one node is free. A ring road that links to itself still costs its length.
  std::int64_t link_cost(const Piece& piece) const {
    if (piece.nodes.entry != piece.nodes.exit) return piece.samples + 1;
    return map_.lane(piece.lane).length() < node_diameter ? 0 : samples_that_fit(piece.lane);
  }

  /// If the lane that `piece` leads into has no graph nodes yet, gives it a dead-end exit node with a
  /// negative id, as CARLA does.
  void add_loose_end(const Piece& piece) {
    const LaneId lane = piece.end.lane;
    std::optional<RoutePiece>& nodes = graph_.lanes[index_of(lane)].piece;
    if (nodes) return;
    const std::int64_t samples = samples_that_fit(lane);
    graph_.loose_ends.push_back({.position = position(sample(lane, samples))});
    nodes = {piece.nodes.exit, static_cast<RouteNodeId>(-std::ssize(graph_.loose_ends))};
    if (samples > 0) add_edge(nodes->entry, {.to = nodes->exit, .cost = samples + 1, .lane = lane});
  }

  /// The entry node of the lane on `side`, if the lane marking at `at` allows a lane change into it.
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

  void add_lane_links(LaneId id) {
    const Lane& lane = map_.lane(id);
    if (!driving_lanes.contains(lane.type)) return;
    RouteLane& route_lane = graph_.lanes[index_of(id)];
    for (const LaneId next : lane.successors) {
      if (!driving_lanes.contains(map_.lane(next).type)) continue;
      const auto cost = link_costs_.find({id, next});
      route_lane.links.push_back({next, cost == link_costs_.end() ? 0 : cost->second});
    }
    route_lane.to_left = change_stretches(map_, id, Side::left);
    route_lane.to_right = change_stretches(map_, id, Side::right);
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
