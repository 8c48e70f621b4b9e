#include <algorithm>
#include <vector>

#include <boost/graph/compressed_sparse_row_graph.hpp>
#include <boost/graph/strong_components.hpp>
#include <boost/range/iterator_range.hpp>

#include "roadtest/fuzz/verify_map.hpp"
#include "roadtest/routing/route_planner.hpp"

namespace roadtest {
namespace {

/// A directed graph with a vertex for each lane, and an edge for each link and each lane change.
using LaneLinks = boost::compressed_sparse_row_graph<>;
using Edge = std::pair<std::size_t, std::size_t>;

std::vector<Edge> edges_of(const Map& map, const RouteGraph& graph) {
  std::vector<Edge> edges;
  for (std::size_t i = 0; i < graph.lanes.size(); ++i) {
    const RouteLane& ways = graph.lanes[i];
    for (const RouteLink& link : ways.links) edges.emplace_back(i, index_of(link.to));
    if (!ways.to_left.empty()) edges.emplace_back(i, index_of(*map.lanes()[i].left));
    if (!ways.to_right.empty()) edges.emplace_back(i, index_of(*map.lanes()[i].right));
  }
  return edges;
}

/// A lane of the longest strongly connected component, ignoring components whose only cycles are lane
/// changes.
std::optional<std::size_t> on_longest_circuit(const Map& map, const RouteGraph& graph,
                                              const LaneLinks& lanes) {
  std::vector<std::size_t> component(graph.lanes.size());
  std::vector<double> lengths(boost::strong_components(
      lanes, boost::make_iterator_property_map(component.begin(), get(boost::vertex_index, lanes))));
  for (std::size_t i = 0; i < component.size(); ++i) lengths[component[i]] += map.lanes()[i].length();
  std::optional<std::size_t> best;
  for (std::size_t i = 0; i < component.size(); ++i) {
    const auto stays = [&](const RouteLink& link) { return component[index_of(link.to)] == component[i]; };
    if (std::ranges::none_of(graph.lanes[i].links, stays)) continue;
    if (!best || lengths[component[i]] > lengths[component[*best]]) best = i;
  }
  return best;
}

std::vector<bool> reached_from(const LaneLinks& lanes, std::size_t start) {
  std::vector<bool> reached(num_vertices(lanes));
  for (std::vector<std::size_t> open{start}; !open.empty();) {
    const std::size_t lane = open.back();
    open.pop_back();
    for (const std::size_t next : boost::make_iterator_range(adjacent_vertices(lane, lanes))) {
      if (!reached[next]) open.push_back(next);
      reached[next] = true;
    }
  }
  return reached;
}

/// True if `is_linked` holds for the lane, or for a lane that lane changes connect it to: changes away from
/// the lane if `outward`, otherwise changes into it.
template <class IsLinked>
bool reaches_linked_lane(const Map& map, const RouteGraph& graph, LaneId id, bool outward,
                         const IsLinked& is_linked) {
  for (const Side side : {Side::left, Side::right}) {
    for (std::optional<LaneId> at = id; at;) {
      if (is_linked(*at)) return true;
      const std::optional<LaneId> beside = side == Side::left ? map.lane(*at).left : map.lane(*at).right;
      const bool open =
          beside && map.lane(*beside).with_s == map.lane(id).with_s &&
          !(outward ? graph.lane(*at).changes(side) : graph.lane(*beside).changes(opposite(side))).empty();
      at = open ? beside : std::nullopt;
    }
  }
  return false;
}

}  // namespace

DisconnectedLanes find_disconnected_lanes(const TownView& town) {
  const Map& map = town.map();
  const RouteGraph& graph = town.route_graph(RoutePlannerOptions{}.resolution);
  const std::vector<Edge> edges = edges_of(map, graph);
  const LaneLinks lanes(boost::edges_are_sorted, edges.begin(), edges.end(), graph.lanes.size());
  const std::optional<std::size_t> circuit = on_longest_circuit(map, graph, lanes);
  const std::vector<bool> reached = circuit ? reached_from(lanes, *circuit) : std::vector<bool>{};

  const auto is_driving = [&](LaneId id) { return driving_lanes.contains(map.lane(id).type); };
  const auto has_successor = [&](LaneId id) { return !graph.lane(id).links.empty(); };
  const auto has_predecessor = [&](LaneId id) {
    return std::ranges::any_of(map.lane(id).predecessors, is_driving);
  };
  DisconnectedLanes disconnected;
  for (std::size_t i = 0; i < graph.lanes.size(); ++i) {
    const auto id = id_at<LaneId>(i);
    if (!is_driving(id)) continue;
    if (!reaches_linked_lane(map, graph, id, true, has_successor)) disconnected.dead_ends.push_back(id);
    if (circuit ? !reached[i] : !reaches_linked_lane(map, graph, id, false, has_predecessor))
      disconnected.unreachable.push_back(id);
  }
  return disconnected;
}

}  // namespace roadtest
