#include <algorithm>
#include <utility>
#include <vector>

#include <boost/graph/compressed_sparse_row_graph.hpp>
#include <boost/graph/dijkstra_shortest_paths_no_color_map.hpp>

#include "roadtest/model/nav_mesh.hpp"
#include "roadtest/oracles/walkers.hpp"

namespace roadtest {
namespace {

struct Step {
  double cost = 0;
};

using Graph = boost::compressed_sparse_row_graph<boost::directedS, boost::no_property, Step>;

constexpr std::size_t start_vertex = 0;
constexpr std::size_t goal_vertex = 1;

/// The polygon under one end of a walk. Where polygons overlap, the one from the walk's corridor is
/// preferred.
std::optional<std::uint32_t> polygon_at(const NavMesh& mesh, Vec3 end, Crossing crossing,
                                        std::optional<std::uint32_t> from_corridor) {
  constexpr double slack = 0.25;
  if (from_corridor && *from_corridor < mesh.polygon_count()) {
    const NavPolygon& polygon = mesh.polygon(*from_corridor);
    if (allows(crossing, polygon.area) && distance(polygon.nearest(end.xy()), end) <= slack)
      return from_corridor;
  }
  const std::optional<NavPoint> nearest = mesh.nearest(end, crossing, 2, 4);
  return nearest ? std::optional(nearest->polygon) : std::nullopt;
}

/// A graph with a vertex for each portal and each end of the walk, and an edge between any two vertices on
/// one polygon. The planner keeps only one entry into each polygon, so this graph's paths can be a little
/// cheaper.
Graph portal_graph(const NavMesh& mesh, const Walk& walk, std::uint32_t first, std::uint32_t last,
                   std::vector<Vec3>& places) {
  places = {walk.from, walk.to};
  std::vector<std::vector<std::size_t>> vertices_on(mesh.polygon_count());
  vertices_on[first].push_back(start_vertex);
  vertices_on[last].push_back(goal_vertex);
  std::vector<std::pair<std::size_t, std::size_t>> ends;
  std::vector<Step> steps;
  for (std::uint32_t index = 0; index < mesh.polygon_count(); ++index) {
    const NavPolygon& polygon = mesh.polygon(index);
    if (!allows(walk.crossing, polygon.area)) continue;
    for (const Portal& portal : polygon.portals) {
      if (portal.to < index) continue;
      vertices_on[index].push_back(places.size());
      vertices_on[portal.to].push_back(places.size());
      places.push_back(portal.middle());
    }
    for (const std::size_t from : vertices_on[index]) {
      for (const std::size_t to : vertices_on[index]) {
        if (from == to) continue;
        ends.emplace_back(from, to);
        steps.push_back({distance(places[from], places[to]) * AreaCosts{}.of(polygon.area)});
      }
    }
  }
  return {boost::edges_are_unsorted_multi_pass, ends.begin(), ends.end(), steps.begin(), places.size()};
}

}  // namespace

std::optional<double> least_walk_cost(const NavMesh& mesh, const Walk& walk) {
  const std::optional<LeastWalk> least = least_walk(mesh, walk);
  return least ? std::optional(least->cost) : std::nullopt;
}

std::optional<LeastWalk> least_walk(const NavMesh& mesh, const Walk& walk) {
  const bool has_corridor = !walk.polygons.empty();
  const auto first = polygon_at(mesh, walk.from, walk.crossing,
                                has_corridor ? std::optional(walk.polygons.front()) : std::nullopt);
  const bool ends_at_goal = has_corridor && walk.report.status == SearchStatus::success;
  const auto last = polygon_at(mesh, walk.to, walk.crossing,
                               ends_at_goal ? std::optional(walk.polygons.back()) : std::nullopt);
  if (!first || !last) return std::nullopt;

  std::vector<Vec3> places;
  const Graph graph = portal_graph(mesh, walk, *first, *last, places);
  std::vector<std::size_t> before(num_vertices(graph));
  std::vector<double> costs(num_vertices(graph));
  boost::dijkstra_shortest_paths_no_color_map(graph, start_vertex,
                                              boost::weight_map(get(&Step::cost, graph))
                                                  .distance_map(costs.data())
                                                  .predecessor_map(before.data())
                                                  .distance_inf(infinity));
  if (costs[goal_vertex] == infinity) return std::nullopt;

  LeastWalk least{costs[goal_vertex], {walk.to}};
  for (std::size_t vertex = goal_vertex; vertex != start_vertex; vertex = before[vertex]) {
    least.points.push_back(places[before[vertex]]);
  }
  std::ranges::reverse(least.points);
  return least;
}

}  // namespace roadtest
