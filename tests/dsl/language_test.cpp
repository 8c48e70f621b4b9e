#include <fmt/core.h>

#include "scenarios.hpp"
#include "support/files.hpp"

namespace roadtest::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// A straight street along x. Lane -1 lies at y = 1.75, and the Lincoln is 4.90 m long.
const std::string street = R"(
map: {street: {length: 400 m, lanes: 2, crosswalks: [300], lights: true}}
lights: green
duration: 20 s
actors:
  ego: {at: {road: 1, lane: -1, s: 10}, agent: {type: autopilot, speed: 36 km/h}}
  parked: {at: {road: 1, lane: 1, s: 100}}
  child: {blueprint: walker.pedestrian.0020, at: {road: 1, lane: -3, s: 350}}
)";

struct ActionCase {
  std::string name;
  std::string action;
  std::string effect;  ///< An expectation that holds with the action, and fails without it.
};

class Actions : public testing::TestWithParam<ActionCase> {};

TEST_P(Actions, MakeTheDifference) {
  const auto scenario = [](const char* when) {
    return fmt::format("{}events: [{{when: {}, optional: true, action: {}}}]\nexpect: [{}]", street, when,
                       GetParam().action, GetParam().effect);
  };
  EXPECT_TRUE(passes(scenario("time >= 6")));
  EXPECT_EQ(run_one(scenario("time < 0")).status(), CaseStatus::failed);
}

INSTANTIATE_TEST_SUITE_P(
    Each, Actions,
    testing::Values(
        ActionCase{"walk", "{walk: {actor: child, to: {road: 1, lane: -3, s: 360}, speed: 2 m/s}}",
                   "{eventually: {value: child.speed, above: 1.99 m/s, below: 2.01 m/s}}, "
                   "{always: {value: child.s, below: 360.01}}, "
                   // 10 m at 2 m/s, and 1.6 s lost in speeding up and slowing down.
                   "{always: {value: child.s, above: 359.99, after: time > 12.7}}"},
        ActionCase{"set_speed", "{set_speed: {actor: ego, speed: 18 km/h}}",
                   "{always: {value: ego.speed, above: 4.75 m/s, below: 5.25 m/s, after: time > 15}}"},
        ActionCase{"set_speed_with_no_agent", "{set_speed: {actor: parked, speed: 4 m/s, rate: 1 m/s2}}",
                   "{always: {value: 'math.abs(parked.speed - math.min(4, time - 6))', below: 0.1, after: "
                   "time > 6}}"},
        ActionCase{"set_destination", "{set_destination: {actor: ego, to: {road: 1, lane: -1, s: 110}}}",
                   "{always: {value: ego.s, below: 112}}"},
        ActionCase{"change_lane", "{change_lane: {actor: ego, direction: right}}",
                   "{eventually: ego.lane == -2}"},
        ActionCase{"set_control", "{set_control: {actor: ego, brake: 1, duration: 5 s}}",
                   "{eventually: {value: ego.speed, below: 0.01 m/s, after: time > 6}}, "
                   "{eventually: {value: ego.speed, above: 5 m/s, after: time > 11}}"},
        ActionCase{"set_light", "{set_light: {id: '10', state: red}}",
                   "{always: '(light(\"10\") == \"red\") == (time > 6.01)'}"},
        ActionCase{"spawn",
                   "[{spawn: {name: van, at: {ahead_of: ego, by: 40 m, lane: -2}}}, {set_speed: {actor: van, "
                   "speed: 1 m/s}}]",
                   "{eventually: 'present(van) and van.lane == -2 and van.s - ego.s > 39'}"},
        ActionCase{"destroy", "{destroy: parked}", "{always: 'present(parked) == (time < 6.01)'}"}),
    [](const auto& test) { return test.param.name; });

TEST(Events, OneThatNeverFiresFailsItsCase) {
  const CaseResult result = run_one(street + R"(
events: [{name: late, when: time > 100, action: {destroy: parked}}]
expect: [no_collision: ego])");
  EXPECT_EQ(failures(result), "event ");
  EXPECT_THAT(explain(result), HasSubstr("\"late\" never fired: time > 100 did not hold"));
}

TEST(Events, OneThatCannotBeCarriedOutSaysWhy) {
  const CaseResult result = run_one(street + R"(
events: [{when: time > 1, action: [{destroy: parked}, {set_speed: {actor: parked, speed: 0}}]}]
expect: [no_collision: ego])");
  EXPECT_EQ(failures(result), "event ");
  EXPECT_THAT(explain(result), HasSubstr("could not be carried out: parked is not there"));
}

TEST(Events, SinceCountsFromAnother) {
  EXPECT_TRUE(passes(street + R"(
events:
  - {name: first, when: time >= 2, action: {destroy: parked}}
  - {when: since("first") > 2.99, action: {destroy: child}}
expect: [always: 'present(child) == (time < 5.07)'])"));
}

TEST(Ending, ComesAtTheDurationOrEndWhenOrTheGoal) {
  const std::string expect = "expect: [no_collision: ego]\n";
  EXPECT_EQ(run_one(street + expect).ticks, 400);
  EXPECT_EQ(run_one(street + expect + "step: 20 ms").ticks, 1000);
  EXPECT_EQ(run_one(street + expect + "end_when: time > 2.99").ticks, 60);
  const CaseResult to_goal = run_one(R"(
map: {street: {}}
actors: {ego: {at: {road: 1, lane: -1, s: 10}, agent: {type: basic, to: {road: 1, lane: -1, s: 60}}}}
expect: [arrives: ego])");
  EXPECT_EQ(failures(to_goal), "");
  EXPECT_NEAR(to_goal.time, 50 / (20 / 3.6), 4);
}

TEST(Expressions, MeasureTheFrame) {
  EXPECT_TRUE(passes(R"(
map: {street: {lights: true}}
lights: {"10": yellow}
duration: 50 ms
params: {reach: 20 m, pace: 18 km/h, word: hello}
actors:
  a: {at: {road: 1, lane: -1, s: 10}, speed: $pace}
  "174": {at: {ahead_of: a, by: $reach}}
  turned: {at: {x: 100, y: -1.75}}
  aside: {at: {road: 1, lane: -1, s: 60, offset: 0.5 m, yaw: 30}}
expect:
  - eventually: a.x == 10 and a.y == 1.75 and a.s == 10 and a.lane == -1 and a.speed == 5 and a.yaw == 0
  - eventually: math.abs(distance(a, actor("174")) - reach) < 1e-9
  - eventually: {value: 'clearance(a, "174")', above: 15.05, below: 15.15}
  - eventually: {value: 'ttc(a, "174")', above: 3.01 s, below: 3.03 s}
  - always: math.abs(turned.yaw) > 179.99 and turned.lane == 1
  - always: math.abs(aside.y - 2.25) < 1e-9 and math.abs(aside.yaw - 30) < 1e-9
  - always: on_road(a, 1) and light("10") == "yellow" and word == "hello"
  - always: pace == 5 and kmh(36) == 10)"));
}

TEST(Claims, KeepToTheirWindow) {
  const auto claim = [](const std::string& text) {
    return failures(run_one(street + "expect: [" + text + "]"));
  };
  EXPECT_EQ(claim("always: {value: time, below: 8.01, after: time >= 5, within: 3 s}"), "");
  EXPECT_EQ(claim("always: {value: time, below: 7.9, after: time >= 5, within: 3 s}"), "always ");
  EXPECT_EQ(claim("never: {value: time, below: 4.9, after: time >= 5}"), "");
  EXPECT_EQ(claim("never: time < 4.9"), "never ");
  EXPECT_EQ(claim("eventually: {value: time, above: 2.9, within: 3 s}"), "");
  EXPECT_EQ(claim("eventually: {value: time, above: 3.1, within: 3 s}"), "eventually ");
  EXPECT_EQ(claim("always: {value: time, above: 0, after: time > 100}"), "always ");
  EXPECT_EQ(claim("fails: {never: time < 4.9}"), "");
  EXPECT_EQ(claim("fails: {never: time < 0}"), "fails ");
}

TEST(Claims, GiveAMargin) {
  const CaseResult result = run_one(street + "expect: [always: {value: time, below: 25 s}]");
  EXPECT_NEAR(*result.outcomes.at(0).verdict.margin, 5, 1e-9);
}

std::vector<std::string> names_of(const std::vector<CaseResult>& results) {
  std::vector<std::string> names;
  for (const CaseResult& result : results)
    names.push_back(result.error ? result.error->message : result.info.name);
  return names;
}

const std::string sweep = R"(
name: sweep
map: {street: {}}
duration: 1 s
params: {b: [1 m, 2 m], a: [x, y], gap: {min: 8 m, max: 40 m, default: 30 m}}
actors: {ego: {at: {road: 1, lane: -1, s: $gap}, agent: {type: basic, speed: 30 km/h}}}
expect: [eventually: ego.s == 30]
)";

TEST(Parameters, ListsMultiplyInNameOrder) {
  EXPECT_THAT(names_of(run_all(sweep)), ElementsAre("sweep (a=x, b=1 m)", "sweep (a=x, b=2 m)",
                                                    "sweep (a=y, b=1 m)", "sweep (a=y, b=2 m)"));
  EXPECT_TRUE(passes(sweep));
}

TEST(Parameters, SetReplacesThem) {
  const auto results = run_all(sweep, "case.yaml", {.set = {"a=z", "b=3 m", "gap=[30 m, 31 m]"}});
  ASSERT_THAT(names_of(results), ElementsAre("sweep (gap=30 m)", "sweep (gap=31 m)"));
  EXPECT_EQ(failures(results[0]), "");
  EXPECT_EQ(failures(results[1]), "eventually ");
  EXPECT_THAT(names_of(run_all(sweep, "case.yaml", {.set = {"gaps=1 m"}})),
              ElementsAre(HasSubstr("did you mean \"gap\"")));
  EXPECT_THAT(names_of(run_all(sweep, "case.yaml", {.set = {"gap=3 km/h"}})),
              ElementsAre(HasSubstr("length")));
}

TEST(Agents, OneFromTheCommandLineKeepsTheGoal) {
  const std::string scenario = R"(
map: {street: {}}
actors:
  ego: {at: {road: 1, lane: -1, s: 10}, agent: {type: basic, to: {road: 1, lane: -1, s: 90}}}
  child: {blueprint: walker.pedestrian.0020, at: {road: 1, lane: -1, s: 60}}
expect: [no_collision: ego, route: ego])";
  EXPECT_EQ(failures(run_one(scenario)), "no_collision ");
  EXPECT_EQ(
      failures(run_all(scenario, "case.yaml", {.agents = {"ego={type: autopilot, overtakes: false}"}}).at(0)),
      "");
}

TEST(Extends, ChangesOnlyWhatItNames) {
  const TempDir folder;
  folder.write("_base.yaml", sweep);
  const auto results =
      run_all("extends: _base.yaml\nparams: {a: x, b: 1 m, gap: 12 m}", folder.path() / "case.yaml");
  ASSERT_EQ(results.size(), 1);
  EXPECT_EQ(failures(results[0]), "eventually ");
  EXPECT_THAT(refusal("extends: loop.yaml", folder.write("loop.yaml", "extends: loop.yaml")),
              HasSubstr("circle"));
}

TEST(Determinism, TheSeedAloneDecidesTheTraffic) {
  const auto hash = [](const std::string& more) {
    return run_one(
               "map: town\nduration: 5 s\ntraffic: {vehicles: 8, walkers: 8}\nexpect: [no_collision: all]\n" +
               more)
        .trace_hash;
  };
  EXPECT_EQ(hash("seed: 5"), hash("seed: 5\nname: another title\n"));
  EXPECT_NE(hash("seed: 5"), hash("seed: 6"));
}

TEST(Determinism, TheOrderOfActorsInTheFileDoesNotShow) {
  const std::string a = "  a: {at: {road: 1, lane: -1, s: 10}, agent: basic}\n";
  const std::string b = "  b: {at: {road: 1, lane: 1, s: 90}, agent: autopilot}\n";
  const std::string head = "map: town\nduration: 5 s\nexpect: [no_collision: all]\nactors:\n";
  EXPECT_EQ(run_one(head + a + b).trace_hash, run_one(head + b + a).trace_hash);
}

TEST(Lua, GivesTheSameRunAsYaml) {
  const CaseResult lua = run_one(R"(
return {
  map = {street = {length = "400 m", lanes = 2, crosswalks = {300}, lights = true}}, lights = "green", duration = 20,
  actors = {
    ego = {at = {road = 1, lane = -1, s = 10}, agent = {type = "autopilot", speed = "36 km/h"}},
    parked = {at = {road = 1, lane = 1, s = 100}},
    child = {blueprint = "walker.pedestrian.0020", at = {road = 1, lane = -3, s = 350}},
  },
  events = {{when = function() return ego.s > 50 end, action = {destroy = "parked"}}},
  expect = {{no_collision = "ego"}},
})",
                                 "case.lua");
  EXPECT_EQ(failures(lua), "");
  EXPECT_EQ(
      lua.trace_hash,
      run_one(street + "events: [{when: ego.s > 50, action: {destroy: parked}}]\nexpect: [no_collision: ego]")
          .trace_hash);
}

TEST(Lua, MakesListsWithLoopsAndModules) {
  const TempDir folder;
  folder.write("_lib/make.lua",
               "return function(n) return {name = 'n' .. n, map = 'town', duration = n, "
               "expect = {{always = 'time < 2.5'}}} end");
  const auto results =
      run_all("local all = {} for n = 1, 3 do all[n] = require('_lib.make')(n) end return all",
              folder.path() / "case.lua");
  ASSERT_THAT(names_of(results), ElementsAre("n1", "n2", "n3"));
  EXPECT_EQ(failures(results[1]), "");
  EXPECT_EQ(failures(results[2]), "always ");
}

TEST(Lua, HooksSeeTheRunAndEachCaseHasItsOwnState) {
  const auto results = run_all(R"(
local ticks, seen = 0, {}
return {
  map = "town", duration = 1, params = {expected = {21, 21, 22}},
  actors = {car = {at = {spawn_point = 0}}},
  events = {{name = "gone", when = "time > 0.5", action = {destroy = "car"}}},
  expect = {{hook = {
    on_start = function() if ticks ~= 0 then fail("stale state") end end,
    on_tick = function() ticks = ticks + 1 end,
    on_event = function(event) if event.name then seen[event.name] = event.time end end,
    on_end = function() if ticks ~= expected or not seen.gone then fail("saw " .. ticks .. " Frames") end end,
  }}},
})",
                               "case.lua");
  ASSERT_EQ(results.size(), 3);
  EXPECT_EQ(failures(results[0]) + failures(results[1]), "");
  EXPECT_THAT(explain(results[2]), HasSubstr("saw 21 Frames"));
}

TEST(Lua, HasNoFilesProcessesOrLoaders) {
  EXPECT_TRUE(
      passes("assert(not (io or os or package or debug or load or dofile or loadfile or string.dump))\n"
             "return {map = 'town', duration = 1, expect = {{always = 'time < 2'}}}",
             "case.lua"));
  EXPECT_THAT(refusal("return require('../outside')", "case.lua"), HasSubstr("in the scenario's folder"));
}

TEST(Lua, PairsGoesInOrder) {
  EXPECT_TRUE(
      passes("local all = '' for key in pairs {d = 1, b = 1, a = 1, c = 1, e = 1} do all = all .. key end\n"
             "assert(all == 'abcde') return {map = 'town', duration = 1, expect = {{always = 'time < 2'}}}",
             "case.lua"));
}

}  // namespace
}  // namespace roadtest::test
