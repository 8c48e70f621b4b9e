#include "planner_checks.hpp"

#include <gtest/gtest.h>

#include "roadtest/base/random.hpp"
#include "roadtest/oracles/routes.hpp"
#include "roadtest/routing/route_planner.hpp"
#include "support/budgets.hpp"

namespace roadtest::test {
namespace {

Waypoint random_waypoint(const Map& map, Random& random) {
  while (true) {
    const auto id = id_at<LaneId>(random.below(map.lanes().size()));
    const Lane& lane = map.lane(id);
    if (!driving_lanes.contains(lane.type)) continue;
    return {id, std::clamp(lane.s_min + random.uniform(-0.1, 1.1) * lane.length(), lane.s_min, lane.s_max)};
  }
}

double widest_gap(const Route& route) {
  double widest = 0;
  for (std::size_t i = 1; i < route.points.size(); ++i) {
    widest = std::max(widest, distance(route.points[i - 1].pose.position, route.points[i].pose.position));
  }
  return widest;
}

}  // namespace

int check_random_routes(const TownView& town, int count, std::uint64_t seed) {
  const Map& map = town.map();
  const RouteGraph& graph = town.route_graph(2);
  const LeastRouteCosts dijkstra(map, graph, RouteOracle::dijkstra);
  const LeastRouteCosts floyd_warshall(map, graph, RouteOracle::floyd_warshall);
  RoutePlanner planner(town);
  Random random = Random::stream(seed, "routes");
  int found = 0;
  for (int i = 0; i < count && !testing::Test::HasFailure(); ++i) {
    SCOPED_TRACE(testing::Message() << map.name() << ", seed " << seed << ", route " << i);
    const Waypoint from = random_waypoint(map, random);
    const Waypoint to = random_waypoint(map, random);
    const Route route = planner.plan(from, to);
    const auto cost = route.report.status == SearchStatus::success ? std::optional(route.cost) : std::nullopt;
    EXPECT_EQ(cost, dijkstra.between(from, to));
    EXPECT_EQ(cost, floyd_warshall.between(from, to));
    EXPECT_EQ(
        budget_fault([&](SearchBudget b) { return RoutePlanner(town, {.budget = b}).plan(from, to).report; }),
        "");
    if (!cost) continue;
    ++found;
    EXPECT_EQ(why_undrivable(map, route).value_or(""), "");
    EXPECT_EQ(cost_of_legs(map, graph, route), cost);
    EXPECT_LT(widest_gap(route), 15);
  }
  return found;
}

}  // namespace roadtest::test
