// Missing values have three-valued logic, and what can never be true is refused.

#include <optional>
#include <random>

#include <fmt/core.h>

#include "roadtest/runner/run.hpp"
#include "scenarios.hpp"

namespace roadtest::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;

/// A scenario in which ego does 10 m/s, while `kid` is absent and "late" has not fired until 1 s have passed.
/// The prologue is on line 1, and the expectation on line 2.
std::string scenario_with(const std::string& expectation, const std::string& prologue,
                          const std::string& end_when = "nil") {
  return prologue + "\nreturn {expect = {{" + expectation + "}}, end_when = " + end_when + R"(,
  map = {street = {lights = true, crosswalks = {100}}}, duration = 2, params = {r = 1, word = "any"},
  actors = {ego = {at = {road = 1, lane = -1, s = 10}, speed = "10 m/s", agent = "autopilot"}},
  events = {{name = "late", when = "time > 1", action = {spawn = {name = "kid", at = {road = 1, lane = 1, s = 90}}}}}})";
}

std::string failures_of(const std::string& expectation, const std::string& prologue = "") {
  return failures(run_one(scenario_with(expectation, prologue), "case.lua"));
}

std::string as_text(const std::string& expression) { return "[==[" + expression + "]==]"; }
std::string as_function(const std::string& expression) { return "function() return " + expression + " end"; }

/// What a condition gives on the first Frame.
std::optional<bool> first_answer(const std::string& condition, TownCache& towns) {
  const std::string text = scenario_with("no_collision = 'ego'", "", condition);
  const auto scenario = std::make_shared<const Scenario>(parse_cases(text, "case.lua", towns).at(0).build());
  roadtest::Run run(scenario);
  return scenario->end_when.value().evaluate(run.context());
}

/// A formula's text, and its value in Kleene's logic: 0 is false, 1 is unknown and 2 is true.
struct Formula {
  std::string text;
  int value = 0;
};

Formula random_formula(std::mt19937& random, int depth) {
  const std::vector<Formula> atoms{
      {"ego.speed < 1", 0},     {"present(kid)", 0},    {"ego.road == '1'", 2},
      {"time >= 0", 2},         {"kid.x ~= 3", 1},      {"distance(ego, kid) < 1", 1},
      {"since('late') < 9", 1}, {"on_road(kid, 1)", 1}, {"math.max(0, kid.speed) == 0", 1},
      {"kid.in_junction", 1},   {"kid.road < '2'", 1},  {"(kid.x > 0 and 1 or 2) == 2", 1}};
  if (depth == 0) return atoms[random() % atoms.size()];
  const Formula a = random_formula(random, depth - 1);
  const Formula b = random_formula(random, static_cast<int>(random() % 2) * (depth - 1));
  const Formula c = random_formula(random, 0);
  switch (random() % 4) {
    case 0:
      return {fmt::format("(not ({}))", a.text), 2 - a.value};
    case 1:
      return {fmt::format("({} and {})", a.text, b.text), std::min(a.value, b.value)};
    case 2:
      return {fmt::format("({} or {})", b.text, a.text), std::max(a.value, b.value)};
    default:
      return {fmt::format("({} or {} and {})", a.text, b.text, c.text),
              std::max(a.value, std::min(b.value, c.value))};
  }
}

TEST(MissingValues, FollowKleenesLogicInTextAndInFunctions) {
  std::mt19937 random(7);
  TownCache towns;
  for (int i = 0; i < 200; ++i) {
    const Formula formula = random_formula(random, i % 4);
    const std::optional<bool> expected =
        formula.value == 1 ? std::nullopt : std::optional(formula.value == 2);
    EXPECT_EQ(first_answer(as_text(formula.text), towns), expected) << formula.text;
    EXPECT_EQ(first_answer(as_function(formula.text), towns), expected) << formula.text;
  }
}

TEST(MissingValues, NeitherFailAClaimNorHideAViolation) {
  EXPECT_EQ(failures_of("always = [[since('late') < 5 or ego.speed < 1]]"), "");
  EXPECT_EQ(failures_of("always = [[since('late') < 0.5 or ego.speed < 1]]"), "always ");
  EXPECT_EQ(failures_of("never = 'distance(ego, kid) < 1 or time < 0.5'"), "never ");
  EXPECT_EQ(failures_of("never = 'time < 0.5 or distance(ego, kid) < 1'"), "never ");
  EXPECT_EQ(failures_of("always = 'distance(ego, kid) > 1 and time > 0.5'"), "always ");
  EXPECT_EQ(failures_of("always = {value = [[math.max(-1, since('late'))]], above = -0.5}"), "");
}

TEST(MissingValues, OpenNoWindow) {
  EXPECT_EQ(failures_of("always = {value = 'time > 1', after = [[not (since('late') > 5)]]}"), "");
}

TEST(MissingValues, StillGuardTheCodeAfterThem) {
  const std::string hook = "hook = {on_tick = function() if present(kid) then start = 0 end end}}, {";
  EXPECT_EQ(failures_of(hook + "never = " + as_function("since('late') > 0.2 and ego.s - start < 0"),
                        "local start"),
            "");
  EXPECT_THAT(failures_of("never = [[kid.x > 0 and time < 0.5 and since('lat') > 0]]"),
              HasSubstr("there is no event"));
  EXPECT_EQ(
      failures_of("hook = {on_tick = function() if since('late') > 5 and time >= 0 then fail() end end}"),
      "");
}

TEST(NeverTrue, IsRefusedInTextAndInFunctions) {
  for (const auto& [expression, cause] : std::vector<std::pair<std::string, std::string>>{
           {"ego.road == r", "text"},
           {"1 ~= ego.road", "text"},
           {"ego.lane == '-1'", "text"},
           {"r == '1'", "text"},
           {"math.sqrt(-ego.speed) > 0", "NaN"},
           {"0 / 0 == time", "NaN"},
           {"ego.speed < 0,5", "with a point"},
           {"ego.speed < kmh(0,5)", "with a point"},
           {"math.abs(time - 0,5) < 0", "with a point"},
           {"not ego.lane == 1", "write not (ego.lane == 1)"},
           {"time > 9 and not ego.speed > 1", "write not (ego.speed > 1)"},
       }) {
    EXPECT_THAT(failures_of("never = " + as_text(expression)),
                AllOf(StartsWith("case.lua"), HasSubstr(cause)));
    EXPECT_THAT(failures_of("never = " + as_function(expression)),
                AllOf(StartsWith("case.lua:2:"), HasSubstr(cause)));
  }
}

TEST(NeverTrue, IsFoundInTextThatTheRunDoesNotReach) {
  for (const auto& [expression, cause] : std::vector<std::pair<std::string, std::string>>{
           {"ego.lane == word", "ego.lane is a number and word is text"},
           {"light(10) == 1", "is text and 1 is a number"},
           {"'Green' == light(10)", "a light is"},
           {"present(ego) == 1", "true or false"},
           {"ego == 'ego'", "an actor"},
           {"1 < ego.x < 5", "true or false"},
           {"not ego.speed", "always gives false"},
           {"true, false", "one value"},
       }) {
    EXPECT_THAT(failures_of("never = " + as_text("time > 9 and " + expression)), HasSubstr(cause));
  }
}

TEST(NeverTrue, LeavesSoundExpressionsAlone) {
  for (const char* expression : {
           "not (ego.lane == 1)",
           "not present(kid) == (time < 1.01) or time > 0.9",
           "word == 'any' or ego.lane == word",
           "r ~= 'any' and ego.road == tostring(r) and ego.name == 'ego'",
           "math.max(0,5) == 5 and on_road(ego,1)",
           "1e-3<.5 and 0x1p-1==.5 and 0xe-1==13 and -2^2==-4 and 1 .. 2=='12' and 1<<2>3",
           "ttc(ego, kid) > 0 and #'a or b' == 6 --[[ not a == b ]]",
           "math.sqrt(-1) ~= math.sqrt(-1)",
       }) {
    EXPECT_EQ(failures_of("always = " + as_text(expression)), "") << expression;
    EXPECT_EQ(failures_of("always = " + as_function(expression)), "") << expression;
  }
}

TEST(DroppedValues, AreRefused) {
  EXPECT_THAT(failures_of("always = 'true'", "local limit = 0,5"),
              StartsWith("case.lua:1: \"0,5\" reads as two"));
  EXPECT_THAT(failures_of("never = function() local fast = ego.speed > 1 end"),
              StartsWith("case.lua:2: this function never returns"));
  EXPECT_THAT(failures_of("never = check",
                          "local function check()\nlocal function f() return true end\nreturn nil end"),
              StartsWith("case.lua:1: this function never returns"));
  EXPECT_EQ(failures_of("never = function() if ego.speed > 99 then return true end end"), "");
  EXPECT_THAT(failures_of("hook = {on_end = function() return ego.speed < 1 end}"),
              AllOf(StartsWith("case.lua:2:"), HasSubstr("returns false")));
  EXPECT_EQ(failures_of("hook = {on_end = function() return ego.speed > 1 end}"), "");
  EXPECT_EQ(failures_of("hook = {on_end = function() fail() return false end}"), "hook ");
}

TEST(Instrumenting, KeepsTheMeaningOfLua) {
  EXPECT_EQ(failures_of("always = 'true'", R"(
local a <const>, b <const> = 1,2
local t = {n = 1,2, [a < b] = a > b or "x"; f = function(...) return ... or nil, 3 end}
function t.none() end
function t:get(key) return self[key]or"default"end
t.p, t.q = 3,4
for i=1,2 do if i == 1 then goto continue elseif i ~= 2 then error() end ::continue:: end
repeat local done = true until done and a<=b
while a >= b do end
assert(t[true] == "x" and t:get"z" == "default" and select("#", t.f()) == 2 and t.q == 4)
assert(select("#", false or t.f()) == 1 and (true and t.none()) == nil and t.none() == nil)
assert((nil and 1) == nil and (false or false) == false and (1 and 2 or 3) == 2 and 1 < 2 == true)
assert(not a == not b and "1" ~= 1 and not (0/0 < 1) and [[
]] == "" and "\"" == '"')
local meta = {__lt = function(x, y) return x.v < y.v end, __eq = function() return true end}
local low, high = setmetatable({v = 1}, meta), setmetatable({v = 2}, meta)
assert(low < high and high > low and low == high);
(a > b and error or type)(a)
do local _ENV = {} x = a < b or b end
)"),
            "");
}

}  // namespace
}  // namespace roadtest::test
