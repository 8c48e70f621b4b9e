#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "roadtest/model/nav_mesh.hpp"
#include "roadtest/oracles/routes.hpp"
#include "roadtest/routing/route_planner.hpp"
#include "support/routing_town.hpp"
#include "test_maps.hpp"

namespace roadtest {
namespace {

using test::RoutingTown;
using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr ActorId ego{0};
constexpr ActorId kid{1};

/// Judges a run in which each event has a tick of its own, from tick 1.
template <class Options>
Verdict judge(const TownView& town, const Options& options, const std::vector<Event>& events) {
  Frame frame{.actor_info = {{.name = "ego"}, {.name = "kid", .kind = ActorKind::walker}},
              .actors = {{.present = true}, {.present = true}}};
  const std::unique_ptr<Expectation> expectation = expect(options, {town});
  expectation->observe({frame});
  for (const Event& event : events) {
    ++frame.tick;
    frame.events = {event};
    expectation->observe({frame});
  }
  return expectation->conclude({frame});
}

MATCHER_P(fails_with, words, "") {
  *result_listener << arg.message;
  return !arg.passed && arg.moment && arg.message.find(words) != std::string::npos;
}

MATCHER_P(passes_with, words, "") {
  *result_listener << arg.message;
  return arg.passed && arg.message.find(words) != std::string::npos;
}

class AtCrossroads : public testing::Test {
 protected:
  Route plan(std::string_view from, std::string_view to, const SearchBudget& budget = {}) const {
    return RoutePlanner(town, {.budget = budget})
        .plan(town.map().waypoint(from, -1, 10), town.map().waypoint(to, -1, 10));
  }

  RoutingTown town{test::crossroads()};
  Event goes_left{ego, plan("in", "left")};
  Event goes_ahead{ego, plan("in", "ahead")};
  Event finds_none{ego, plan("left", "in")};
  Event gives_up{ego, plan("in", "left", {.pops = 1})};
};

TEST_F(AtCrossroads, RouteJudgesTheStatusAndTheLimit) {
  EXPECT_THAT(judge(town, ExpectRoute{"ego"}, {goes_ahead}), passes_with("ego's route is 70.00 m long"));
  EXPECT_THAT(judge(town, ExpectRoute{"ego"}, {finds_none}),
              fails_with("ego's route search ended as unreachable after 1 expansion; expected success"));
  EXPECT_TRUE(judge(town, ExpectRoute{"ego", SearchStatus::unreachable}, {finds_none}).passed);
  EXPECT_TRUE(judge(town, ExpectRoute{.actor = "ego", .limit = SearchLimit::pops}, {gives_up}).passed);
  EXPECT_THAT(judge(town, ExpectRoute{.actor = "ego", .limit = SearchLimit::edges}, {gives_up}),
              fails_with("exhausted (pops) after 1 expansion; expected exhausted (edges)"));
  EXPECT_THROW(expect(ExpectRoute{"ego", SearchStatus::success, SearchLimit::pops}, {town}), InputError);
}

TEST_F(AtCrossroads, RouteJudgesOnlyTheFirstSearchsTurnsAndLength) {
  const ExpectRoute turns_left{.actor = "ego", .turns = {{RoadOption::left}}};
  EXPECT_TRUE(judge(town, turns_left, {goes_left, goes_ahead}).passed);
  EXPECT_THAT(judge(town, turns_left, {goes_ahead, goes_left}),
              fails_with("turns [straight]; expected [left]"));
  EXPECT_NEAR(*judge(town, ExpectRoute{.actor = "ego", .max_length = 75}, {goes_ahead}).margin, 5, 1e-9);
  EXPECT_THAT(judge(town, ExpectRoute{.actor = "ego", .max_length = 69}, {goes_ahead}),
              fails_with("is 70.00 m long; expected at most 69.00 m"));
}

TEST_F(AtCrossroads, RouteJudgesAWalkToo) {
  const Event walk{kid, Walk{.report = {.status = SearchStatus::success}, .points = {{0, 0, 0}, {3, 4, 0}}}};
  EXPECT_THAT(judge(town, ExpectRoute{.actor = "kid", .max_length = 4}, {walk}),
              fails_with("kid's walk is 5.00 m"));
  EXPECT_THAT(judge(town, ExpectRoute{"all"}, {walk, goes_left}), passes_with("2 actors"));
  EXPECT_THAT(judge(town, ExpectRoute{"all"}, {walk, finds_none}), fails_with("ego's route"));
  EXPECT_THAT([&] { judge(town, ExpectRoute{.actor = "kid", .turns = {{RoadOption::left}}}, {walk}); },
              ThrowsMessage<InputError>(HasSubstr("is a walker")));
}

TEST_F(AtCrossroads, NeitherPassesWithoutASearchToJudge) {
  EXPECT_THAT(judge(town, ExpectRoute{"kid"}, {goes_left}), fails_with("kid never planned"));
  EXPECT_TRUE(judge(town, RouteOptimal{"all"}, {}).untested);
  EXPECT_THAT(judge(town, RouteOptimal{"egg"}, {goes_left}), fails_with("never appeared"));
  EXPECT_THROW(expect(ExpectRoute{"ego"}, {town, {.plans = false}}), InputError);
  EXPECT_THROW(expect(RouteOptimal{"ego"}, {town, {.plans = false}}), InputError);
}

TEST_F(AtCrossroads, RouteOptimalVerifiesTheClaimedCostAndStatus) {
  Route wrong_cost = plan("in", "left");
  --wrong_cost.cost;
  const Route false_unreachable{.from = wrong_cost.from, .to = wrong_cost.to};
  for (const RouteOracle oracle : {RouteOracle::dijkstra, RouteOracle::floyd_warshall}) {
    const RouteOptimal optimal{"ego", oracle};
    EXPECT_THAT(judge(town, optimal, {goes_left, finds_none}), passes_with("all 2 searches"));
    EXPECT_THAT(judge(town, optimal, {gives_up}), fails_with("exhausted (pops)"));
    EXPECT_THAT(judge(town, optimal, {{ego, wrong_cost}}), fails_with("claims a cost of"));
    const Verdict verdict = judge(town, optimal, {goes_left, {ego, false_unreachable}, goes_left});
    EXPECT_THAT(verdict, fails_with("finds a route that costs"));
    EXPECT_EQ(verdict.moment->tick, 2);
  }
}

TEST(RouteOptimal, FailsForANeedlessLap) {
  const RoutingTown town(test::ring(1));
  const auto at = [&](double s) { return town.map().waypoint("0", -1, s); };
  Route lap = RoutePlanner(town).plan(at(30), at(20));
  lap.to = lap.points.back().waypoint = at(40);
  lap.legs.back().to_s = 40;
  for (const RouteOracle oracle : {RouteOracle::dijkstra, RouteOracle::floyd_warshall}) {
    EXPECT_THAT(judge(town, RouteOptimal{"ego", oracle}, {{ego, lap}}),
                fails_with("expected the least, which is 0"));
  }
}

/// Three squares of sidewalk in a row along x, each 10 m wide.
class TownWithMesh : public RoutingTown {
 public:
  TownWithMesh() : RoutingTown(test::ring(1)) {}
  const NavMesh& mesh() const override { return mesh_; }

 private:
  static NavMesh squares() {
    std::vector<NavPolygon> polygons;
    for (std::uint32_t i = 0; i < 3; ++i) {
      const double x = 10.0 * i;
      NavPolygon square{.corners = {{x, 0, 0}, {x + 10, 0, 0}, {x + 10, 10, 0}, {x, 10, 0}}};
      if (i > 0) square.portals.push_back({i - 1, {x, 10, 0}, {x, 0, 0}});
      if (i < 2) square.portals.push_back({i + 1, {x + 10, 0, 0}, {x + 10, 10, 0}});
      polygons.push_back(square);
    }
    return NavMesh(polygons);
  }

  NavMesh mesh_ = squares();
};

TEST(RouteOptimal, AllowsAWalkTenPercent) {
  const TownWithMesh town;
  Walk walk{.report = {.status = SearchStatus::success},
            .from = {5, 5, 0},
            .to = {25, 5, 0},
            .cost = 21.9,
            .polygons = {0, 1, 2},
            .points = {{5, 5, 0}, {25, 5, 0}}};
  EXPECT_THAT(judge(town, RouteOptimal{"kid"}, {{kid, walk}}), passes_with("the least, which is 20.0"));
  walk.cost = 22.1;
  EXPECT_THAT(judge(town, RouteOptimal{"kid"}, {{kid, walk}}),
              fails_with("costs 22.1; expected within 10 %"));
  walk.report.status = SearchStatus::unreachable;
  EXPECT_THAT(judge(town, RouteOptimal{"kid"}, {{kid, walk}}), fails_with("finds a way that costs 20.0"));
}

TEST(WhyUndrivable, NamesEachWayInWhichARouteCannotBeDriven) {
  const Map map = test::make_map(
      {{.id = "1", .lanes = 2, .two_way = true, .marks = {{0, true}, {50, false}}, .next = "2"},
       {.id = "2", .x = 100, .lanes = 2, .two_way = true},
       {.id = "3", .y = 50, .type = "sidewalk"}});
  const auto leg = [&](std::string_view road, int lane, double from, double to) {
    return RouteLeg{map.waypoint(road, lane, 0).lane, from, to};
  };
  const auto route_of = [](const std::vector<RouteLeg>& legs) {
    const Waypoint from{legs.front().lane, legs.front().from_s};
    const Waypoint to{legs.back().lane, legs.back().to_s};
    return Route{.from = from, .to = to, .legs = legs, .points = {{from}, {to}}};
  };
  const auto why = [&](const std::vector<RouteLeg>& legs) {
    return why_undrivable(map, route_of(legs)).value_or("");
  };

  EXPECT_EQ(why({leg("1", -1, 0, 10), leg("1", -2, 20, 100), leg("2", -2, 0, 5)}), "");
  EXPECT_THAT(why({leg("1", -1, 20, 10)}), HasSubstr("against the traffic of lane -1 of road 1"));
  EXPECT_THAT(why({leg("1", -1, 20, 110)}), HasSubstr("past an end"));
  EXPECT_THAT(why({leg("3", -1, 0, 10)}), HasSubstr("of type sidewalk"));
  EXPECT_THAT(why({leg("1", -1, 0, 100), leg("2", -2, 0, 5)}), HasSubstr("no link leads"));
  EXPECT_THAT(why({leg("1", -1, 0, 90), leg("2", -1, 0, 5)}), HasSubstr("skips a part"));
  EXPECT_THAT(why({leg("1", -1, 0, 10), leg("1", 1, 20, 5)}), HasSubstr("oncoming"));
  EXPECT_THAT(why({leg("1", -1, 0, 10), leg("1", -2, 12, 30)}), HasSubstr("within 2.00 m"));
  EXPECT_THAT(why({leg("1", -1, 0, 45), leg("1", -2, 55, 60)}), HasSubstr("the mark forbids"));

  Route route = route_of({leg("1", -1, 10, 20)});
  route.points.insert(route.points.begin() + 1, {map.waypoint("1", -2, 15)});
  EXPECT_THAT(*why_undrivable(map, route), HasSubstr("off its lanes"));
  route.to.s = 30;
  EXPECT_THAT(*why_undrivable(map, route), HasSubstr("does not end at its goal"));
  route.from.s = 0;
  EXPECT_THAT(*why_undrivable(map, route), HasSubstr("does not begin at its start"));
}

}  // namespace
}  // namespace roadtest
