#include <gmock/gmock.h>

#include "roadtest/oracles/routes.hpp"
#include "roadtest/oracles/walkers.hpp"
#include "scene.hpp"

namespace roadtest::test {
namespace {

using enum WalkerEvent;
using testing::HasSubstr;

/// Tests the walker oracles on synthetic Frames, without a Crowd.
class WalkerOracles : public testing::Test {
 protected:
  WalkerOracles() {
    frame.actor_info = {{.name = "ann", .kind = ActorKind::walker}};
    frame.actors = {{.present = true}};
    frame.lights = {LightState::red, LightState::red};
  }

  /// Judges a walker that follows `track` at 0.1 m a tick.
  Verdict verdict_on(
      const Crosses& crosses, const std::vector<Vec2>& track,
      const std::function<void(Vec2)>& at_each_step = [](Vec2) {}) {
    const auto judge = expect(crosses, {town, {}});
    for (std::size_t leg = 1; leg < track.size(); ++leg) {
      const int steps = static_cast<int>(distance(track[leg - 1], track[leg]) * 10);
      for (int step = 0; step <= steps; ++step) {
        const Vec2 here = lerp(track[leg - 1], track[leg], 1.0 * step / steps);
        frame.actors[0].pose.position = with_z(here, 0.9);
        ++frame.tick;
        at_each_step(here);
        judge->observe({frame});
      }
    }
    return judge->conclude({frame});
  }

  Verdict verdict_on(const WalkerEvents& wanted, const std::vector<WalkerEvent>& seen) {
    const auto judge = expect(wanted, {town, {}});
    for (const WalkerEvent event : seen) {
      frame.events = {{ActorId{}, event}};
      judge->observe({frame});
    }
    return judge->conclude({frame});
  }

  template <class Options>
  Verdict verdict_on_search(const Options& options, const Walk& walk) {
    const auto judge = expect(options, {town, {}});
    frame.events = {{ActorId{}, walk}};
    judge->observe({frame});
    return judge->conclude({frame});
  }

  /// A synthetic search result: 40 m along one sidewalk, between the centres of two strips.
  static Walk claimed_walk(SearchStatus status, double cost) {
    const Vec3 from{21, 5, 0};
    const Vec3 to{61, 5, 0};
    return {.report = {.status = status}, .from = from, .to = to, .cost = cost, .points = {from, to}};
  }

  WalkingTown town{high_street()};
  Frame frame;
  const Crosses on_red{.actor = "ann", .while_light = LightState::red};
};

TEST_F(WalkerOracles, ToCrossIsToReachTheOtherSide) {
  EXPECT_TRUE(verdict_on({.actor = "ann"}, {{20, 5}, {30, -5}}).passed);
  EXPECT_THAT(verdict_on({.actor = "ann"}, {{20, 5}, {60, 5}}).message,
              HasSubstr("ann never crossed a road"));
  EXPECT_THAT(verdict_on({.actor = "ann"}, {{20, 5}, {20, -2}}).message, HasSubstr("it ended on one"));
  EXPECT_FALSE(verdict_on({.actor = "ann"}, {{20, 5}, {20, -2}, {40, 5}}).passed);
  EXPECT_FALSE(verdict_on({.actor = "all"}, {{20, 1}, {20, -5}}).passed);
  EXPECT_TRUE(verdict_on({.actor = "bob"}, {{20, 5}, {30, -5}}).untested);
}

TEST_F(WalkerOracles, OnlyAtACrosswalkAllowsAMetreAndAHalf) {
  const Crosses at_crosswalk{.actor = "ann", .only_at_crosswalk = true};
  const Verdict near = verdict_on(at_crosswalk, {{146.6, 5}, {146.6, -5}});
  EXPECT_TRUE(near.passed);
  EXPECT_NEAR(*near.margin, 0.1, 1e-6);
  const Verdict far = verdict_on(at_crosswalk, {{146.4, 5}, {146.4, -5}});
  EXPECT_FALSE(far.passed);
  EXPECT_THAT(far.message, HasSubstr("1.60 m from the nearest crosswalk"));
  EXPECT_TRUE(
      verdict_on({.actor = "ann", .only_at_crosswalk = true, .tolerance = 2}, {{146.4, 5}, {146.4, -5}})
          .passed);
}

TEST_F(WalkerOracles, TheLightCountsAtTheKerbAndNotAfter) {
  EXPECT_TRUE(verdict_on(on_red, {{150, 5}, {150, -5}}, [&](Vec2 here) {
                frame.lights.assign(2, here.y > 3 ? LightState::red : LightState::green);
              }).passed);
  const Verdict early = verdict_on(on_red, {{150, 5}, {150, -5}}, [&](Vec2 here) {
    frame.lights = {LightState::red, here.y > 3 ? LightState::yellow : LightState::red};
  });
  EXPECT_FALSE(early.passed);
  EXPECT_EQ(early.message, "ann stepped off the kerb while light \"11\" was yellow; expected red");
  EXPECT_NEAR(early.moment->position->y, 3.45, 0.11);
}

TEST_F(WalkerOracles, AFarLightCountsOnlyWhenNoCrossingWasAtOne) {
  const auto red_for_the_crosswalk = [&](Vec2 here) {
    frame.lights.assign(2, here.x > 100 ? LightState::red : LightState::green);
  };
  EXPECT_FALSE(verdict_on(on_red, {{20, 5}, {20, -5}}, red_for_the_crosswalk).passed);
  EXPECT_TRUE(verdict_on(on_red, {{20, 5}, {20, -5}, {150, -5}, {150, 5}}, red_for_the_crosswalk).passed);
}

TEST_F(WalkerOracles, ARoadWithNoLightProvesNothingAboutLights) {
  town = WalkingTown(to_opendrive(StreetOptions{}));
  EXPECT_TRUE(verdict_on(on_red, {{20, 4.5}, {20, -4.5}}).untested);
}

TEST_F(WalkerOracles, EventsMustComeInOrderAmongOthers) {
  const WalkerEvents wanted{"ann", {enter_road, arrive}};
  EXPECT_TRUE(verdict_on(wanted, {stop_and_check, enter_road, leave_road, arrive}).passed);
  const Verdict backwards = verdict_on(wanted, {arrive, enter_road});
  EXPECT_FALSE(backwards.passed);
  EXPECT_EQ(backwards.message, "ann had no arrive after enter_road; its events were arrive and enter_road");
  EXPECT_FALSE(verdict_on({"all", {replan, replan}}, {replan, stuck}).passed);
}

TEST_F(WalkerOracles, RouteReadsAWalksStatusAndLength) {
  const Walk walk = claimed_walk(SearchStatus::success, 40);
  EXPECT_TRUE(verdict_on_search(ExpectRoute{.actor = "ann", .max_length = 40.1}, walk).passed);
  EXPECT_FALSE(verdict_on_search(ExpectRoute{.actor = "ann", .max_length = 39.9}, walk).passed);
  EXPECT_FALSE(verdict_on_search(ExpectRoute{.actor = "ann", .limit = SearchLimit::nodes}, walk).passed);
}

TEST_F(WalkerOracles, AnOptimalWalkCostsAtMostATenthOverTheLeast) {
  const RouteOptimal optimal{.actor = "ann"};
  EXPECT_TRUE(verdict_on_search(optimal, claimed_walk(SearchStatus::success, 43.9)).passed);
  EXPECT_THAT(verdict_on_search(optimal, claimed_walk(SearchStatus::success, 44.1)).message,
              HasSubstr("costs 44.1; expected within 10 % of the least, which is 40.0"));
  EXPECT_FALSE(verdict_on_search(optimal, claimed_walk(SearchStatus::unreachable, 0)).passed);
  EXPECT_FALSE(verdict_on_search(optimal, claimed_walk(SearchStatus::exhausted, 40)).passed);
}

TEST_F(WalkerOracles, WhatATraceDoesNotHoldIsRefused) {
  EXPECT_THAT(error_message([&] { expect(on_red, {town, {.lights = false}}); }), HasSubstr("lights"));
  EXPECT_THAT(error_message([&] { expect(WalkerEvents{"ann", {arrive}}, {town, {.plans = false}}); }),
              HasSubstr("plans"));
  EXPECT_THAT(error_message([&] { expect(WalkerEvents{"ann", {}}, {town, {}}); }), HasSubstr("at least one"));
}

}  // namespace
}  // namespace roadtest::test
