// When a run ends, and the runs that end too soon to have tested anything.

#include <fmt/core.h>

#include "scenarios.hpp"

namespace roadtest::test {
namespace {

using testing::HasSubstr;

/// On a street, `ego` drives at 10 m/s from s = 10, so it reaches a barrier at s = 110 after nearly 10 s.
/// A bystander needs under 3 s to reach its goal.
std::string barrier_ahead(const std::string& ego, const std::string& rest) {
  return fmt::format(R"yaml(
map: {{street: {{}}}}
duration: 20 s
actors:
  ego: {{at: {{road: 1, lane: -1, s: 10}}, {}}}
  barrier: {{blueprint: static.prop.streetbarrier, at: {{road: 1, lane: -1, s: 110}}}}
  bystander: {{at: {{road: 1, lane: -2, s: 150}}, agent: {{type: walker, to: {{road: 1, lane: -2, s: 152}}}}}}
{}
)yaml",
                     ego, rest);
}

const std::string roaming = "speed: 10 m/s, agent: {type: constant_velocity, speed: 10 m/s}";

/// `ego` is sent to s = 60, and `other` roams behind it in the oncoming lane.
std::string ego_and_a_roamer(const std::string& expectation) {
  return fmt::format(R"yaml(
map: {{street: {{length: 1 km}}}}
duration: 30 s
actors:
  ego: {{at: {{road: 1, lane: -1, s: 10}}, agent: {{type: autopilot, to: {{road: 1, lane: -1, s: 60}}}}}}
  other: {{at: {{road: 1, lane: 1, s: 900}}, agent: autopilot}}
expect: [{}]
)yaml",
                     expectation);
}

std::string sent_to(const std::string& agent, const std::string& goal, const std::string& rest) {
  return fmt::format(
      "map: {{street: {{}}}}\nactors: {{ego: {{at: {{road: 1, lane: -1, s: 10}}, agent: {{type: {}, to: "
      "{}}}}}}}\n{}",
      agent, goal, rest);
}

const std::string oncoming_lane = "{road: 1, lane: 1, s: 200}";
const std::string own_lane = "{road: 1, lane: -1, s: 60}";

TEST(RunEnd, ABystandersArrivalDoesNotEndTheRunOfAJudgedActor) {
  for (const std::string expectation :
       {"no_collision: ego", "no_collision: all", "no_collision: barrier",
        "no_collision: barrier, arrives: bystander", "always: 'clearance(ego, barrier) > 1'",
        "always: {that: 'clearance(barrier, ego)', above: 1 m}",
        "never: 'ego.s > 100 and present(bystander)'", "never: 'actor(who).s > 100'",
        R"lua(never: 'actor("e" .. "go").s > 100 and present(bystander)')lua"}) {
    const CaseResult result =
        run_one(barrier_ahead(roaming, "params: {who: ego}\nexpect: [" + expectation + "]"));
    EXPECT_EQ(result.status(), CaseStatus::failed) << expectation << '\n' << explain(result);
    EXPECT_EQ(result.ended, RunEnd::duration) << expectation;
  }
}

TEST(RunEnd, AJudgedActorWithNoAgentIsUnderWayWhileItMoves) {
  for (const std::string action :
       {"set_speed: {actor: ego, speed: 10 m/s}", "set_control: {actor: ego, throttle: 0.7}"}) {
    const std::string rest = fmt::format(
        "events: [{{when: time >= 0, action: {{{}}}}}]\nexpect: [no_collision: ego, arrives: bystander]",
        action);
    EXPECT_EQ(failures(run_one(barrier_ahead("speed: 10 m/s", rest))), "no_collision ") << action;
  }
}

TEST(RunEnd, AParkedActorDoesNotProlongTheRun) {
  const CaseResult result =
      run_one(barrier_ahead("speed: 0", "expect: [no_collision: ego, arrives: bystander]"));
  EXPECT_EQ(result.ended, RunEnd::arrived);
  EXPECT_LT(result.time, 3);
}

TEST(RunEnd, OnlyJudgedActorsProlongTheRun) {
  EXPECT_EQ(run_one(ego_and_a_roamer("no_collision: ego")).ended, RunEnd::arrived);
  EXPECT_EQ(run_one(ego_and_a_roamer("always: 'distance(other, ego) > 1'")).ended, RunEnd::arrived);
  EXPECT_EQ(run_one(ego_and_a_roamer("arrives: ego, no_collision: other")).ended, RunEnd::duration);
  EXPECT_EQ(run_one(ego_and_a_roamer("arrives: ego, fails: {always: other.speed < 1}")).ended,
            RunEnd::duration);
}

TEST(RunEnd, AHookJudgesEveryDeclaredActor) {
  const CaseResult result = run_one(R"lua(
return {map = {street = {}}, duration = "20 s",
  actors = {ego = {at = {road = 1, lane = -1, s = 10}, agent = "autopilot"},
            bystander = {at = {road = 1, lane = -2, s = 150}, agent = {type = "walker", to = {road = 1, lane = -2, s = 152}}}},
  expect = {{hook = {on_tick = function() if ego.s > 100 then fail("too far") end end}}}})lua",
                                    "case.lua");
  EXPECT_EQ(failures(result), "hook ");
}

TEST(RunEnd, AGoalWithNoRouteFailsTheCase) {
  for (const std::string agent : {"basic", "behavior", "autopilot", "constant_velocity"}) {
    const CaseResult result = run_one(sent_to(agent, oncoming_lane, "expect: [no_collision: ego]"));
    EXPECT_EQ(failures(result), "route_search ") << agent;
    EXPECT_EQ(result.ended, RunEnd::no_route) << agent;
    EXPECT_THAT(explain(result),
                HasSubstr("ego found no route to its goal: the search ended as unreachable"));
  }
}

TEST(RunEnd, ASearchThatRunsOutOfBudgetFailsTheCase) {
  const CaseResult result = run_one(R"yaml(
map: {grid: {}}
budgets: {route: {expansions: 1}}
actors: {ego: {at: {road: 3, lane: -1, s: 10}, agent: {type: basic, to: {road: 10, lane: 1, s: 40}}}}
expect: [no_collision: ego])yaml");
  EXPECT_THAT(explain(result), HasSubstr("the search ended as exhausted (expansions)"));
}

TEST(RunEnd, ALaterGoalWithNoRouteFailsTheCase) {
  const std::string rest =
      "events: [{when: time > 1, action: {set_destination: {actor: ego, to: " + oncoming_lane +
      "}}}]\nexpect: [no_collision: ego, ";
  const CaseResult result = run_one(sent_to("autopilot", own_lane, rest + "route: ego]"));
  EXPECT_EQ(failures(result), "route_search ");
  const std::string advice = "route: {actor: ego, status: unreachable, search: 2}";
  EXPECT_THAT(explain(result), HasSubstr(advice));
  EXPECT_TRUE(passes(sent_to("autopilot", own_lane, rest + advice + "]")));
  EXPECT_THAT(explain(run_one(sent_to("autopilot", own_lane, rest + "route: {actor: ego, search: 3}]"))),
              HasSubstr("ego never planned 3 routes"));
}

TEST(RunEnd, AnotherActorsFailedSearchFailsTheCase) {
  const std::string scenario = R"yaml(
map: {street: {}}
actors:
  ego: {at: {road: 1, lane: -1, s: 10}, agent: {type: basic, to: {road: 1, lane: 1, s: 200}}}
  other: {at: {road: 1, lane: -1, s: 50}, agent: {type: basic, to: {road: 1, lane: 1, s: 200}}}
expect: [route: {actor: )yaml";
  EXPECT_THAT(explain(run_one(scenario + "ego, status: unreachable}]")), HasSubstr("other found no route"));
  EXPECT_TRUE(passes(scenario + "all, status: unreachable}]"));
}

TEST(RunEnd, ARouteExpectationMayNameTheFailure) {
  EXPECT_TRUE(passes(sent_to("basic", oncoming_lane,
                             "expect: [no_collision: ego, route: {actor: ego, status: unreachable}]")));
  EXPECT_EQ(failures(run_one(sent_to("basic", oncoming_lane, "expect: [route: ego]"))), "route ");
  EXPECT_TRUE(passes(sent_to("basic", oncoming_lane, "expect: [fails: {route: ego}]")));
}

TEST(RunEnd, ARunThatEndsAtOnceFails) {
  for (const std::string condition :
       {"ego.speed < 0.1", "time > 0", "ego.speed < 0.1 and time > 0.05", "ego.speed > 0"}) {
    const CaseResult result =
        run_one(sent_to("autopilot", own_lane, "end_when: " + condition + "\nexpect: [no_collision: ego]"));
    EXPECT_EQ(failures(result), "early_end ");
    EXPECT_EQ(result.ended, RunEnd::end_when);
    EXPECT_THAT(explain(result), HasSubstr("end_when (`" + condition + "`) held"));
  }
  const std::string start = "{road: 1, lane: -1, s: 10}";
  EXPECT_EQ(failures(run_one(sent_to("basic", start, "expect: [no_collision: ego]"))), "early_end ");
}

TEST(RunEnd, ABystandersMotionDoesNotHideAnEarlyEnd) {
  EXPECT_EQ(failures(run_one(R"yaml(
map: {street: {}}
actors: {other: {at: {road: 1, lane: 1, s: 250}, speed: 30 km/h, agent: basic}}
events: [{when: time > 2, action: {spawn: {name: ego, at: {road: 1, lane: -1, s: 10}, agent: basic}}}]
end_when: ego.speed < 0.1
expect: [no_collision: ego])yaml")),
            "early_end ");
}

TEST(RunEnd, HeldLightsNeedAMapThatHasSome) {
  EXPECT_THAT(refusal(sent_to("basic", own_lane, "lights: red\nexpect: [no_collision: ego]")),
              HasSubstr("has no traffic lights"));
  EXPECT_TRUE(passes(sent_to("basic", own_lane, "lights: green\nexpect: [no_collision: ego]")));
}

TEST(RunEnd, APlanOrAShortDurationNeedsNoDriving) {
  EXPECT_TRUE(
      passes(sent_to("basic", own_lane, "end_when: time >= 0\nexpect: [route: ego, route_optimal: ego]")));
  EXPECT_TRUE(passes(sent_to("basic", own_lane, "duration: 0.05 s\nexpect: [always: ego.lane == -1]")));
}

TEST(RunEnd, AClaimWhoseWindowIsCutShortHasNotHeld) {
  const std::string claim = "expect: [always: {value: ego.speed, below: 30 m/s, within: 40 s}]";
  for (const std::string end : {"", "end_when: time > 2\n", "duration: 2 s\n"}) {
    const CaseResult result = run_one(sent_to("autopilot", own_lane, end + claim));
    EXPECT_EQ(failures(result), "always ");
    EXPECT_THAT(explain(result), HasSubstr("the run ended before its window closed at 40.00 s"));
  }
}

TEST(RunEnd, ADeadlineThatTheRunDidNotReachShowsNoFault) {
  const auto pinned = [](const std::string& duration, const std::string& expectation) {
    return sent_to("autopilot, speed: 5 km/h", own_lane,
                   fmt::format("duration: {}\nexpect: [fails: {{{}}}]", duration, expectation));
  };
  for (const std::string expectation :
       {"arrives: {actor: ego, within: 10 s}", "eventually: {value: ego.s > 50, within: 10 s}"}) {
    EXPECT_THAT(explain(run_one(pinned("5 s", expectation))),
                HasSubstr("the run ended too soon to show one"));
    EXPECT_TRUE(passes(pinned("10 s", expectation)));
  }
}

}  // namespace
}  // namespace roadtest::test
