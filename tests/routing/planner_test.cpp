#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "planner_checks.hpp"
#include "roadtest/base/random.hpp"
#include "roadtest/geometry/units.hpp"
#include "roadtest/oracles/routes.hpp"
#include "roadtest/routing/route_planner.hpp"
#include "support/routing_town.hpp"
#include "test_maps.hpp"

namespace roadtest {
namespace {

using enum RoadOption;
using test::make_map;
using test::RoutingTown;
using test::TestRoad;
using testing::DoubleNear;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Pointwise;
using testing::ThrowsMessage;

struct Place {
  std::string road;
  int lane = -1;
  double s = 0;
};

Route plan(RoutePlanner& planner, const Map& map, const Place& from, const Place& to) {
  Route route =
      planner.plan(map.waypoint(from.road, from.lane, from.s), map.waypoint(to.road, to.lane, to.s));
  if (route.report.status == SearchStatus::success) {
    EXPECT_EQ(why_undrivable(map, route).value_or(""), "");
  }
  return route;
}

Route plan(const RoutingTown& town, const Place& from, const Place& to) {
  RoutePlanner planner(town);
  return plan(planner, town.map(), from, to);
}

/// Matches a route whose legs have these (from_s, to_s) values, in order.
auto has_legs(const std::vector<double>& ends) {
  const auto ends_of = [](const Route& route) {
    std::vector<double> result;
    for (const RouteLeg& leg : route.legs) result.insert(result.end(), {leg.from_s, leg.to_s});
    return result;
  };
  return testing::ResultOf(ends_of, Pointwise(DoubleNear(1e-6), ends));
}

TEST(RoutePlanner, StartsAtTheStartAndEndsAtTheGoal) {
  const RoutingTown town(make_map({{.id = "1"}}));
  std::vector<double> xs;
  for (const RoutePoint& point : plan(town, {"1", -1, 10.5}, {"1", -1, 17}).points)
    xs.push_back(point.pose.position.x);
  EXPECT_THAT(xs, Pointwise(DoubleNear(1e-9), {10.5, 12.5, 14.5, 17.0}));
  EXPECT_EQ(plan(town, {"1", -1, 10}, {"1", -1, 10}).points.size(), 1U);
}

TEST(RoutePlanner, AGoalBehindTheStartIsALapOrUnreachable) {
  const Route lap = plan(RoutingTown(test::ring(1)), {"0", -1, 30}, {"0", -1, 20});
  EXPECT_NEAR(length(lap), (2 * pi - 10.0 / 50) * 51.75, 0.1);
  const Route none = plan(RoutingTown(make_map({{.id = "1"}})), {"1", -1, 30}, {"1", -1, 20});
  EXPECT_EQ(none.report.status, SearchStatus::unreachable);
  EXPECT_THAT(none.points, IsEmpty());
}

TEST(RoutePlanner, ALapOfARoadThatLinksToItselfIsNotFree) {
  const RoutingTown town(
      make_map({{.id = "1", .length = 100 * pi, .curvature = 0.02, .lanes = 2, .next = "1"}}));
  const Route lap = plan(town, {"1", -1, 30}, {"1", -2, 20});
  EXPECT_EQ(lap.cost, 157);
  EXPECT_EQ(lap.legs.size(), 3U);
}

TEST(RoutePlanner, NeverEntersAnOncomingLane) {
  const RoutingTown town(make_map({{.id = "1", .two_way = true}}));
  EXPECT_EQ(plan(town, {"1", -1, 10}, {"1", 1, 50}).report.status, SearchStatus::unreachable);
  EXPECT_THAT(plan(town, {"1", 1, 50}, {"1", 1, 10}), has_legs({50, 10}));
}

TEST(RoutePlanner, ALaneChangeShortensToFitTheRoom) {
  const RoutingTown town(make_map({{.id = "1", .lanes = 3}}));
  EXPECT_THAT(plan(town, {"1", -1, 10}, {"1", -3, 90}), has_legs({10, 10, 20, 20, 30, 90}));
  EXPECT_THAT(plan(town, {"1", -1, 10}, {"1", -3, 24}), has_legs({10, 10, 17, 17, 24, 24}));
  EXPECT_THAT(plan(town, {"1", -3, 10}, {"1", -1, 20}), has_legs({10, 10, 15, 15, 20, 20}));
  EXPECT_EQ(plan(town, {"1", -1, 10}, {"1", -3, 19.9}).report.status, SearchStatus::unreachable);
}

TEST(RoutePlanner, ChangesLaneOnlyAheadAndWhereTheMarkAllows) {
  const RoutingTown town(make_map({{.id = "1", .lanes = 2, .marks = {{0, false}, {40, true}, {47, false}}}}));
  const Route route = plan(town, {"1", -2, 0}, {"1", -1, 90});
  EXPECT_THAT(route, has_legs({0, 40, 47, 90}));
  std::vector<double> marked;
  for (const RoutePoint& point : route.points) {
    if (point.option == change_lane_left) marked.push_back(point.waypoint.s);
  }
  EXPECT_THAT(marked, Pointwise(DoubleNear(1e-6), {40, 47}));
  EXPECT_EQ(plan(town, {"1", -2, 43}, {"1", -1, 90}).report.status, SearchStatus::unreachable);
}

TEST(RoutePlanner, OfEqualRoutesTakesTheFewestChangesAndThoseWithRoom) {
  const RoutingTown town(make_map({{.id = "1", .lanes = 3, .next = "2"},
                                   {.id = "2", .x = 100, .lanes = 3, .next = "3"},
                                   {.id = "3", .x = 200, .lanes = 3}}));
  for (const int lane : {-1, -2, -3}) EXPECT_EQ(plan(town, {"1", lane, 0}, {"3", lane, 50}).legs.size(), 3U);
  EXPECT_THAT(plan(town, {"1", -1, 94}, {"2", -2, 50}), has_legs({94, 100, 0, 0, 10, 50}));
}

TEST(RoutePlanner, NamesTheTurnAtAJunctionOnEachOfItsPoints) {
  const RoutingTown town(test::crossroads());
  for (const auto& [road, turn] : {std::pair{"left", left}, {"right", right}, {"ahead", straight}}) {
    const Route route = plan(town, {"in", -1, 10}, {road, -1, 10});
    EXPECT_THAT(route.turns, ElementsAre(turn));
    for (const RoutePoint& point : route.points) {
      EXPECT_EQ(point.option, town.map().lane(point.waypoint.lane).junction ? turn : lane_follow);
    }
  }
  EXPECT_THAT(plan(town, {"to_left", -1, 1}, {"left", -1, 10}).turns, IsEmpty());
}

TEST(RoutePlanner, Within35DegreesIsStraightAndAUTurnIsToItsOwnSide) {
  const auto turn_of = [](double degrees) {
    const RoutingTown town(make_map({{.id = "in", .next = "junction"},
                                     {.id = "arc",
                                      .x = 100,
                                      .length = 30,
                                      .curvature = from_degrees(degrees) / 30,
                                      .comes_from = "in"}}));
    return plan(town, {"in", -1, 0}, {"arc", -1, 5}).turns.at(0);
  };
  EXPECT_EQ(turn_of(34), straight);
  EXPECT_EQ(turn_of(-34), straight);
  for (const double degrees : {36, 90, 180, 183}) {
    EXPECT_EQ(turn_of(degrees), left) << degrees;
    EXPECT_EQ(turn_of(-degrees), right) << degrees;
  }
}

TEST(RoutePlanner, OnlyWithTheQuirkARouteThatEndsInAJunctionHidesTheNextRoutesTurn) {
  const RoutingTown town(test::crossroads());
  for (const bool stale : {false, true}) {
    RoutePlanner planner(town, {.quirks = {.stale_turns = stale}});
    EXPECT_THAT(plan(planner, town.map(), {"in"}, {"to_left", -1, 5}).turns, ElementsAre(left));
    EXPECT_EQ(plan(planner, town.map(), {"in"}, {"right", -1, 5}).turns.size(), stale ? 0U : 1U);
    EXPECT_THAT(plan(planner, town.map(), {"in"}, {"right", -1, 5}).turns, ElementsAre(right));
  }
}

TEST(RoutePlanner, ACopyHasItsOwnMemoryOfAnUnfinishedJunction) {
  const RoutingTown town(test::crossroads());
  RoutePlanner original(town, {.quirks = {.stale_turns = true}});
  plan(original, town.map(), {"in"}, {"to_left", -1, 5});
  RoutePlanner copy = original;
  for (RoutePlanner* planner : {&original, &copy})
    EXPECT_THAT(plan(*planner, town.map(), {"in"}, {"right", -1, 5}).turns, IsEmpty());
}

TEST(RoutePlanner, AnExhaustedSearchHasNodesButNothingToDrive) {
  const RoutingTown town(test::ring(1));
  const Map& map = town.map();
  const auto [route, nodes] = RoutePlanner(town, {.budget = {.expansions = 1}})
                                  .plan_with_nodes(map.waypoint("0", -1, 0), map.waypoint("3", -1, 0));
  EXPECT_EQ(route.report.limit, SearchLimit::expansions);
  EXPECT_THAT(route.points, IsEmpty());
  const RoutePiece first = *town.route_graph(2).lane(route.from.lane).piece;
  EXPECT_THAT(nodes, ElementsAre(first.entry, first.exit));
}

TEST(RoutePlanner, RefusesAPointThatIsNotOnADrivingLane) {
  const RoutingTown town(make_map({{.id = "1"}, {.id = "2", .y = 50, .type = "sidewalk"}}));
  EXPECT_THAT([&] { plan(town, {"1"}, {"2"}); },
              ThrowsMessage<InputError>(HasSubstr("goal must be on a driving lane, but lane -1 of road 2")));
  const Waypoint start = town.map().waypoint("1", -1, 0);
  for (const Waypoint goal :
       {Waypoint{start.lane, 101}, {start.lane, std::nan("")}, {id_at<LaneId>(99), 0}}) {
    EXPECT_THROW(RoutePlanner(town).plan(start, goal), InputError);
  }
}

/// A chain or a ring of roads of random length, with random marks.
Map random_roads(Random& random) {
  const std::size_t count = 1 + random.below(6);
  const int lanes = 1 + static_cast<int>(random.below(4));
  std::vector<double> angles{0};
  for (std::size_t i = 0; i < count; ++i) angles.push_back(angles.back() + random.uniform(0.01, 1));
  const double scale = 2 * pi / angles.back();
  const bool closed = random.below(2) == 0;
  std::vector<TestRoad> roads;
  for (std::size_t i = 0; i < count; ++i) {
    const double angle = angles[i] * scale;
    TestRoad road{.id = std::to_string(i),
                  .x = 60 * std::sin(angle),
                  .y = -60 * std::cos(angle),
                  .heading = to_degrees(angle),
                  .length = 60 * (angles[i + 1] - angles[i]) * scale,
                  .curvature = 1.0 / 60,
                  .lanes = lanes,
                  .marks = {{0, random.below(2) == 0}},
                  .next = i + 1 < count || closed ? std::to_string((i + 1) % count) : ""};
    while (road.marks.back().s + 30 < road.length) {
      road.marks.push_back({road.marks.back().s + random.uniform(1.5, 30), !road.marks.back().broken});
    }
    roads.push_back(road);
  }
  return make_map(roads);
}

TEST(RoutePlanner, AgreesWithBothOraclesOnRandomRoads) {
  int found = 0;
  for (int seed = 1; seed <= 60; ++seed) {
    Random random = Random::stream(seed, "roads");
    found += test::check_random_routes(RoutingTown(random_roads(random)), 25, seed);
  }
  EXPECT_GT(found, 500);
  EXPECT_LT(found, 1400);
}

}  // namespace
}  // namespace roadtest
