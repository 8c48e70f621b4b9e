#include <limits>
#include <stdexcept>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "roadtest/base/random.hpp"
#include "roadtest/oracles/routes.hpp"
#include "roadtest/routing/build_route_graph.hpp"
#include "roadtest/routing/graph_search.hpp"
#include "support/budgets.hpp"
#include "test_maps.hpp"

namespace roadtest {
namespace {

using test::make_map;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::ThrowsMessage;

constexpr std::int64_t most = std::numeric_limits<std::int64_t>::max();
constexpr std::array oracles{RouteOracle::dijkstra, RouteOracle::floyd_warshall};

constexpr RouteNodeId node(int number) { return static_cast<RouteNodeId>(number); }

struct Arc {
  int from = 0;
  int to = 0;
  std::int64_t cost = 0;
};

RouteGraph graph_of(int nodes, const std::vector<Arc>& arcs) {
  RouteGraph graph{.nodes = std::vector<RouteNode>(nodes)};
  for (const Arc& arc : arcs) graph.nodes[arc.from].edges.push_back({.to = node(arc.to), .cost = arc.cost});
  return graph;
}

LaneId lane_of(const Map& map, std::string_view road, int number) {
  return map.waypoint(road, number, 0).lane;
}

const RouteNode& entry_of(const RouteGraph& graph, LaneId lane) {
  return graph.node(graph.lane(lane).piece->entry);
}

TEST(RouteGraph, APieceCostsItsSamplesPlusOneBetweenEndsRoundedToEvenMetres) {
  const Map map = make_map({{.id = "1", .x = 0.5, .length = 21}});
  // Samples at 2, 4, ... 18 m are more than a step from the end, and the one at 20 m is not.
  const RouteGraph graph = build_route_graph(map);
  ASSERT_EQ(graph.nodes.size(), 2U);
  EXPECT_EQ(graph.nodes[0].position, (Vec3{0, 2, 0}));
  EXPECT_EQ(graph.nodes[1].position, (Vec3{22, 2, 0}));
  EXPECT_EQ(graph.nodes[0].edges.at(0).cost, 10);
  EXPECT_EQ(build_route_graph(map, 5).nodes[0].edges.at(0).cost, 4);
}

TEST(RouteGraph, ALaneWithNoPieceIsALooseEndThatRoutesStillReach) {
  const Map map = make_map({{.id = "1", .length = 21, .next = "2"}, {.id = "2", .x = 21, .length = 1.5}});
  const RouteGraph graph = build_route_graph(map);
  const GraphPath path = GraphSearch(graph).between_pieces(lane_of(map, "1", -1), lane_of(map, "2", -1));
  EXPECT_THAT(path.nodes, ElementsAre(node(0), node(1), node(-1)));
  EXPECT_EQ(path.cost, 10);
}

TEST(RouteGraph, AMarkThatMayBeCrossedJoinsTwoPiecesAtNoCost) {
  const Map map =
      make_map({{.id = "broken", .lanes = 2}, {.id = "solid", .y = 50, .lanes = 2, .marks = {{0, false}}}});
  const RouteGraph graph = build_route_graph(map);
  const RouteEdge change = entry_of(graph, lane_of(map, "broken", -1)).edges.at(1);
  EXPECT_EQ(change.to, graph.lane(lane_of(map, "broken", -2)).piece->entry);
  EXPECT_EQ(change.cost, 0);
  EXPECT_EQ(change.option, RoadOption::change_lane_right);
  EXPECT_EQ(entry_of(graph, lane_of(map, "solid", -1)).edges.size(), 1U);
}

TEST(RouteGraph, StretchesEndWhereTheMarkDoesAndHaveRoomForAChange) {
  const Map map =
      make_map({{.id = "1",
                 .lanes = 2,
                 .marks = {{0, false}, {10.3, true}, {14, false}, {40.25, true}, {70.6, false}}}});
  const RouteLane lane = build_route_graph(map).lane(lane_of(map, "1", -1));
  EXPECT_THAT(lane.to_left, IsEmpty());
  ASSERT_EQ(lane.to_right.size(), 1U);
  EXPECT_NEAR(lane.to_right[0].from, 40.25, 1e-6);
  EXPECT_NEAR(lane.to_right[0].to, 70.6, 1e-6);
}

TEST(RouteGraph, RefusesAResolutionOutsideItsRange) {
  const Map map = make_map({{.id = "1"}});
  for (const double resolution : {0.0, -2.0, 0.009, 1001.0, std::nan("")}) {
    EXPECT_THAT([&] { build_route_graph(map, resolution); },
                ThrowsMessage<InputError>(HasSubstr("0.01 m to 1000 m")));
  }
}

TEST(GraphSearch, FindsTheCheapPathThatAnEstimateInMetresHides) {
  RouteGraph graph = graph_of(3, {{0, 2, 10}, {0, 1, 0}, {1, 2, 4}});
  graph.nodes[1].position = {0, 20, 0};
  GraphSearch search(graph);
  EXPECT_EQ(search.between_nodes(node(0), node(2)).cost, 4);
  EXPECT_EQ(search.between_nodes(node(0), node(2), {}, {.astar = true}).cost, 10);
}

TEST(GraphSearch, OfEqualPathsTakesTheOneThroughTheLowerNode) {
  const RouteGraph graph = graph_of(4, {{0, 2, 1}, {0, 1, 1}, {2, 3, 1}, {1, 3, 1}});
  EXPECT_THAT(GraphSearch(graph).between_nodes(node(0), node(3)).nodes,
              ElementsAre(node(0), node(1), node(3)));
}

TEST(GraphSearch, OnlyALeastCostPastTheRangeIsAnError) {
  const RouteGraph graph = graph_of(6, {{0, 1, most - 1}, {1, 2, 1}, {2, 3, 1}, {3, 4, most}, {0, 4, most}});
  GraphSearch search(graph);
  EXPECT_EQ(search.between_nodes(node(0), node(2)).cost, most);
  EXPECT_EQ(search.between_nodes(node(0), node(4)).cost, most);
  EXPECT_THROW(search.between_nodes(node(0), node(3)), std::overflow_error);
  EXPECT_EQ(search.between_nodes(node(0), node(5)).report.status, SearchStatus::unreachable);
  EXPECT_EQ(search.between_nodes(node(0), node(5), {.expansions = 4}).report.status, SearchStatus::exhausted);
  for (const RouteOracle oracle : oracles) {
    const LeastGraphCosts least(graph, oracle);
    EXPECT_EQ(least.between(node(0), node(2)), most);
    EXPECT_THROW(least.between(node(0), node(3)), std::overflow_error);
    EXPECT_EQ(least.between(node(0), node(5)), std::nullopt);
  }
}

TEST(GraphSearch, AnExhaustedPathEndsAtTheLastSettledNodeAndAnUnreachableOneIsEmpty) {
  const RouteGraph graph = graph_of(5, {{0, 1, 1}, {0, 2, 2}, {1, 3, 5}});
  GraphSearch search(graph);
  EXPECT_THAT(search.between_nodes(node(0), node(3), {.pops = 0}).nodes, IsEmpty());
  EXPECT_THAT(search.between_nodes(node(0), node(3), {.pops = 3}).nodes, ElementsAre(node(0), node(2)));
  EXPECT_THAT(search.between_nodes(node(0), node(4)).nodes, IsEmpty());
}

TEST(GraphSearch, AppendsTheDestinationPieceOnlyAfterSuccess) {
  const Map map = make_map({{.id = "1"}});
  const RouteGraph graph = build_route_graph(map);
  const LaneId lane = lane_of(map, "1", -1);
  EXPECT_THAT(GraphSearch(graph).between_pieces(lane, lane, {.nodes = 1}).nodes,
              ElementsAre(node(0), node(1)));
  EXPECT_THAT(GraphSearch(graph).between_pieces(lane, lane, {.nodes = 0}).nodes, IsEmpty());
}

TEST(GraphSearch, RefusesANegativeCostAndANodeThatIsNotThere) {
  const RouteGraph negative = graph_of(2, {{0, 1, -1}});
  EXPECT_THAT([&] { GraphSearch{negative}; }, ThrowsMessage<InputError>(HasSubstr("costs -1")));
  const RouteGraph graph = graph_of(2, {});
  EXPECT_THROW(GraphSearch(graph).between_nodes(node(0), node(2)), InputError);
  EXPECT_THROW(GraphSearch(graph).between_nodes(node(-1), node(0)), InputError);
}

/// A random graph with small costs, so that ties and zero-cost cycles are common.
RouteGraph random_graph(Random& random) {
  const auto below = [&](int count) { return static_cast<int>(random.below(count)); };
  const int nodes = 1 + below(25);
  std::vector<Arc> arcs(below(4 * nodes));
  for (Arc& arc : arcs) arc = {below(nodes), below(nodes), below(5)};
  return graph_of(nodes, arcs);
}

TEST(GraphSearch, AgreesWithBothOraclesAndIsExactAtEveryLimitOnRandomGraphs) {
  for (int seed = 1; seed <= 200; ++seed) {
    SCOPED_TRACE(seed);
    Random random = Random::stream(seed, "graph");
    const RouteGraph graph = random_graph(random);
    GraphSearch search(graph);
    for (const RouteOracle oracle : oracles) {
      const LeastGraphCosts least(graph, oracle);
      for (std::size_t goal = 0; goal < graph.nodes.size(); ++goal) {
        const auto from = id_at<RouteNodeId>(random.below(graph.nodes.size()));
        const auto to = id_at<RouteNodeId>(goal);
        const GraphPath path = search.between_nodes(from, to);
        ASSERT_EQ(path.nodes.empty() ? std::nullopt : std::optional(path.cost), least.between(from, to));
        ASSERT_EQ(
            test::budget_fault([&](SearchBudget b) { return search.between_nodes(from, to, b).report; }), "");
      }
    }
  }
}

TEST(FloydWarshall, RefusesAGraphTooLargeForItsTable) {
  const RouteGraph graph = graph_of(most_lanes_for_floyd_warshall + 1, {});
  EXPECT_THAT([&] { LeastGraphCosts(graph, RouteOracle::floyd_warshall); },
              ThrowsMessage<InputError>(HasSubstr("use dijkstra")));
}

}  // namespace
}  // namespace roadtest
