// Valid Lua that can never be true, or that silently drops a value, is refused. Other Lua is not.

#include "expression_scenario.hpp"
#include "support/files.hpp"

namespace roadtest::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;
using Causes = std::vector<std::pair<std::string, std::string>>;

TEST(NeverTrue, IsRefusedEvenWhereTheRunDoesNotReachIt) {
  for (const auto& [expression, cause] : Causes{
           {"ego.road == r", "ego.road is text and r is a number"},
           {"1 ~= (ego.road)", "a road's id is text"},
           {"actor('ego').lane == '-1'", "never equal"},
           {"r == '1'", "never equal"},
           {"ego.lane == word", "ego.lane is a number and word is text"},
           {"light(10) == 1", "is text and 1 is a number"},
           {"'Green' == light(10)", "a light is"},
           {"light(10) ~= word", "a light is"},
           {"present(ego) == 1", "true or false"},
           {"ego.in_junction == 'true'", "true or false"},
           {"ego == 'ego'", "an actor"},
           {"kid == nil", "ask present(kid)"},
           {"kid.speed == nil", "kid.speed is never nil"},
           {"nil ~= since('late')", "never nil"},
           {"not kid", "ask present(kid)"},
           {"not ego.speed", "always gives false"},
           {"ego.speed < 0,5", "with a point"},
           {"ego.speed < kmh(30,5)", "with a point"},
           {"ego.speed < kmh(30, 5)", "kmh takes 1 argument, but gets 2"},
           {"math.abs(time - 0,5) < 0", "with a point"},
           {"math.max(time, 0,5) < 0", "with a point, and two numbers with a space"},
           {"not ego.lane == 1", "write not (ego.lane == 1)"},
           {"not ego.speed > 1", "write not (ego.speed > 1)"},
       }) {
    const std::string unreached = "time > 9 and " + expression;
    EXPECT_THAT(failures_of("never = " + as_text(unreached)),
                AllOf(StartsWith("case.lua"), HasSubstr(cause)));
    for (const auto& form : {as_function, as_statements})
      EXPECT_THAT(failures_of("never = " + form(unreached)),
                  AllOf(StartsWith("case.lua:2:"), HasSubstr(cause)));
  }
}

TEST(NeverTrue, IsFoundThroughLocalsAndHelpers) {
  EXPECT_THAT(
      failures_of("never = on(1)", "local function on(id) return function() return ego.road == id end end"),
      AllOf(StartsWith("case.lua:1:"), HasSubstr("never equal")));
  EXPECT_EQ(failures_of("always = on('1')",
                        "local function on(id) return function() return ego.road == id end end"),
            "");
  EXPECT_THAT(failures_of("hook = {on_tick = function() if off() then fail() end end}",
                          "local function off() local id = ego.road return id == 2 end"),
              AllOf(StartsWith("case.lua:1:"), HasSubstr("never equal")));
}

TEST(NeverTrue, IsFoundDuringTheRunWhereTypesAreNotKnownBefore) {
  const std::string prologue = "cfg = {id = 1} function on(a, id) return a.road --[[ == ]] == id end";
  const std::string cause = R"(the text "1" with the number 1)";
  for (const char* expression :
       {"ego.road == cfg.id", "not (cfg.id~=ego.road)", "kid.x < 0 or ego.road==cfg.id"}) {
    for (const auto& form : {as_text, as_function, as_statements})
      EXPECT_THAT(failures_of("never = " + form(expression), prologue), HasSubstr(cause)) << expression;
  }
  EXPECT_THAT(failures_of("never = " + as_function("on(ego, 1)"), prologue),
              AllOf(StartsWith("case.lua:1:"), HasSubstr(cause), HasSubstr("--[[ == ]] == id")));
  EXPECT_THAT(failures_of("hook = {on_tick = function() for _, name in ipairs {'ego'} do\n"
                          "if name == ego then fail() end end end}"),
              AllOf(StartsWith("case.lua:3:"), HasSubstr("with an actor")));

  const TempDir folder;
  folder.write("roads.lua", "\nreturn function(a, id) return a.road == id end");
  const std::string in_module =
      scenario_with("never = " + as_function("on(ego, 1)"), "local on = require 'roads'");
  EXPECT_THAT(failures(run_one(in_module, folder.path() / "case.lua")), HasSubstr("roads.lua:2:"));
}

TEST(CheckedEquality, KeepsTheMeaningOfSoundCode) {
  const std::string prologue = R"(
cfg = {id = 1, road = "1"}
local same = {__eq = function() return true end}
one, other = setmetatable({}, same), setmetatable({}, same)
function none() end
function two() return 1, 2 end
local flag = cfg.id == 1
(assert)(flag)
if(cfg.id)~=cfg.id then error() end)";
  for (const char* expression : {
           "ego.road == cfg.road and ego.lane ~= cfg.id and ego.name ~= cfg.id",
           "ego.road == cfg.id or ego.road == tostring(cfg.id)",
           "time < 0 or cfg.road == 1 or cfg.road == '1'",
           "one == other and cfg.id ~= none() and two() == cfg.id and cfg.id == two()",
           "cfg.id==cfg.id==(cfg.id==cfg.id) and cfg.id + 1 -- ~=\n == 2",
       }) {
    for (const auto& form : {as_text, as_function, as_statements})
      EXPECT_EQ(failures_of("always = " + form(expression), prologue), "") << expression;
  }
}

TEST(NeverTrue, LetsAnArgumentBeARoadOrALane) {
  const std::string either =
      "local function at(kind, id) return function() "
      "if kind == 'road' then return ego.road == id else return ego.lane == id end end end";
  EXPECT_EQ(failures_of("always = at('road', '1')", either), "");
  EXPECT_EQ(failures_of("always = at('lane', -1)", either), "");
  EXPECT_THAT(failures_of("never = at('road', 1)", either), HasSubstr("never equal"));
}

TEST(NeverTrue, IncludesNanFromRealValues) {
  for (const char* number : {"0 / 0", "math.sqrt(-ego.speed)", "math.huge - math.huge"}) {
    for (const auto& form : {as_text, as_function, as_statements}) {
      EXPECT_THAT(failures_of("never = " + form(std::string(number) + " > 1")), HasSubstr("NaN"));
      EXPECT_THAT(failures_of("never = " + form(std::string("time > 9 or 1 == ") + number)),
                  HasSubstr("NaN"));
      EXPECT_THAT(failures_of("never = {above = 1, value = " + form(number) + "}"), HasSubstr("NaN"));
    }
  }
  EXPECT_THAT(failures_of("never = 'ttc(ego, kid) - ttc(kid, ego) > 0'"), HasSubstr("NaN at 1."));
  EXPECT_THAT(failures_of("never = " + as_function("ego.speed > limit"), "local limit = 0/0"),
              HasSubstr("NaN"));
  EXPECT_THAT(failures_of("never = {value = 'time', above = 0/0}"), HasSubstr("finite"));
  EXPECT_EQ(
      failures_of("never = function() local pace = (ego.s - 10) / time return time > 0 and pace > 99 end"),
      "");
}

TEST(NeverTrue, LeavesSoundExpressionsAlone) {
  for (const char* expression : {
           "not (ego.lane == 1)",
           "not present(kid) == (time < 1.01) or time > 0.9",
           "word == 'any' or ego.lane == word",
           "type(word) ~= 'number' or ego.lane == word",
           "r ~= 'any' and ego.road == tostring(r) and ego.name == 'ego'",
           "math.max(0,5) == 5 and on_road(ego,1) and math.max(time - 9,0) == 0",
           "1e-3<.5 and 0x1p-1==.5 and 0xe-1==13 and -2^2==-4 and 1 .. 2=='12' and 1<<2>3",
           "(not present(kid) or ttc(ego, kid) > 0) and #'a or b' == 6 --[[ not a == b ]]",
           "math.sqrt(-1) ~= math.sqrt(-1)",
           "time == 0 or (ego.s - 10) / time > 0",
       }) {
    for (const auto& form : {as_text, as_function, as_statements})
      EXPECT_EQ(failures_of("always = " + form(expression)), "") << expression;
  }
  EXPECT_EQ(
      failures_of(
          "hook = {on_end = function() for k in pairs {1, a = 2} do if k == 1 then return end end end}"),
      "");
  EXPECT_EQ(failures_of("always = function() local ego = {road = 1} return ego.road == 1 end"), "");
  EXPECT_EQ(
      failures_of("always = function() return both() end", "local function both() return true, 'why' end"),
      "");
  EXPECT_TRUE(passes("map: town\nduration: 1 s\nparams: {mode: [1, fast]}\nexpect: [never: mode == 'slow']"));
}

TEST(DroppedValues, IncludeADecimalCommaAnywhereInAFile) {
  for (const char* prologue :
       {"local limit = 0,5", "limit = -0,5", "local t = {limit = 0,5, n = 1}",
        "local function f(v) end f(0,5)", "local function f() return time > 0,5 end"}) {
    EXPECT_THAT(failures_of("always = 'true'", prologue), StartsWith("case.lua:1: \"0,5\" reads as two"))
        << prologue;
  }
  EXPECT_THAT(failures_of("always = " + as_function("ego.speed >= 0, 5")), HasSubstr("with a point"));
  EXPECT_THAT(failures_of("always = 'time >= 0, ego.speed > 99'"), HasSubstr("one value"));

  const TempDir folder;
  folder.write("limits.lua", "\nlocal gap = 1,5\nreturn gap");
  EXPECT_THAT(refusal(scenario_with("always = 'true'", "require 'limits'"), folder.path() / "case.lua"),
              HasSubstr("limits.lua:2:"));
}

TEST(DroppedValues, IncludeAConditionThatIsNeverReturned) {
  EXPECT_THAT(failures_of("never = function() local fast = ego.speed > 1 end"),
              StartsWith("case.lua:2: this function never returns"));
  EXPECT_THAT(failures_of("never = check",
                          "local function check() local function f() return true end return nil end"),
              StartsWith("case.lua:1: this function never returns"));
  EXPECT_THAT(failures_of("never = function() return check() end", "local function check() local x = 1 end"),
              StartsWith("case.lua:2: this function never returns"));
  EXPECT_EQ(failures_of("never = function() if ego.speed > 99 then return true end end"), "");
}

TEST(DroppedValues, IncludeAHooksFalseOrMessage) {
  const auto hook = [](const std::string& body) {
    return failures_of("hook = {on_end = function() " + body + " end}");
  };
  for (const char* body : {"return ego.speed < 1", "return 'too fast'", "return nil, 'too fast'"})
    EXPECT_THAT(hook(body), AllOf(StartsWith("case.lua:2:"), HasSubstr("call fail(message)"))) << body;
  EXPECT_EQ(hook("return ego.speed > 1"), "");
  EXPECT_EQ(hook("return ego.speed > 99 and fail('too fast')"), "");
  EXPECT_EQ(hook("fail() return false"), "hook ");
}

TEST(LuaParser, ReadsEveryKindOfStatement) {
  const std::string code = R"(
local a <const>, b <const> = 1,2
local t = {n = 1,2,3, [a < b] = a > b or "x"; f = function(...) return ... or nil, 3 end}
function t.none() end
function t:get(key) return self[key]or"default"end
t.p, t.q = 3,4
for i=1,2 do if i == 1 then goto continue elseif i ~= 2 then error() else ; end ::continue:: end
for k, v in pairs{} do break end
repeat local done = true until done and a<=b
while a >= b do end
assert(t[true] == "x" and t:get"z" == "default" and select("#", t.f()) == 2 and t.q == 4)
assert(not a == not b and [[
]] == "" and "\"" == '"');
(a > b and error or type)(a)
do local _ENV = {} x = a < b or b end
)";
  EXPECT_EQ(failures_of("never = " + as_function("kid.x < 0 or time < a"), code), "never ");
  EXPECT_THAT(failures_of("always = 'true'", code + "local c = 0,5"), StartsWith("case.lua:16:"));
}

TEST(MissingValueInAFunction, SkipsTheTickOnlyIfTheResultDependsOnIt) {
  const std::string helpers =
      "local function gap(a) return distance(ego, a) end "
      "local function far(a) local d = gap(a) return d > 1 end";
  const auto always = [&](const std::string& body) {
    return failures_of("always = function() " + body + " end", helpers);
  };
  EXPECT_EQ(always("local d = distance(ego, kid) return d > 1"), "");
  EXPECT_EQ(always("return far(kid)"), "");
  EXPECT_EQ(always("local d = gap(kid) return d > 500"), "always ");
  for (const char* body :
       {"if gap(kid) > 1 then return true end return false", "local d = gap(kid) return d / kid.speed > 2",
        "local d = gap(kid) return d >= 20 and d <= 500", "local lane = kid.lane return lane == 1",
        "local road = kid.road return road == '1'",
        "local on, inside = on_road(kid, 1), kid.in_junction return on and not inside",
        "for _, a in ipairs {kid} do if not (gap(a) > 1) then return false end end return true"})
    EXPECT_EQ(always(body), "") << body;
  for (const char* body :
       {"count = 1 return far(kid)", "local d = gap(kid) return time > 1",
        "local x = kid.x return time > 1, x", "local d = gap(kid) return d > 1 and time > 1",
        "local d = gap(kid) if time < 1 then return false end return d > 1",
        "local both = {kid.x, time} return both[2] > 1"})
    EXPECT_THAT(always(body), HasSubstr("unclear")) << body;
}

TEST(NeverTrue, IncludesARoadThatIsNotOnTheMap) {
  for (const auto& form : {as_text, as_function, as_statements}) {
    EXPECT_THAT(failures_of("never = " + form("ego.road == '99'")), HasSubstr("the map has no road \"99\""));
    EXPECT_EQ(failures_of("always = " + form("word == 'any' or ego.road == word")), "");
  }
}

TEST(NeverTrue, IncludesAKindAFieldOrAnActorThatNoEventHas) {
  const auto hook = [](const std::string& condition) {
    return failures_of(
        "hook = {on_event = function(e) if " + condition + " then fail() end end}",
        "local rule = {kind = 'gap'} local function hit(event) return event.kind == 'crash' end");
  };
  EXPECT_THAT(hook("e.kind == 'colision'"), AllOf(StartsWith("case.lua:2:"), HasSubstr("collision")));
  EXPECT_THAT(hook("e.type == 'collision'"), HasSubstr("no event has the field \"type\""));
  EXPECT_THAT(hook("hit(e)"), AllOf(StartsWith("case.lua:1:"), HasSubstr("no event has the kind")));
  EXPECT_EQ(hook("e.kind == 'collision' or e.kind == 'arrive' or rule.kind ~= 'gap'"), "");
  EXPECT_EQ(hook("e.kind == 'fired'"), "hook ");
  EXPECT_THAT(hook("e.actor == 'Ego'"), HasSubstr("no event has the actor \"Ego\""));
  EXPECT_THAT(hook("'kit' ~= e.other"), HasSubstr("no event has the actor \"kit\""));
  EXPECT_EQ(hook("e.actor == 'ego' and e.other == 'kid'"), "");
}

TEST(NeverTrue, IncludesNanInAHook) {
  EXPECT_THAT(
      failures_of("hook = {on_end = function() if sum / n < 5 then fail() end end}", "local sum, n = 0, 0"),
      HasSubstr("NaN"));
  EXPECT_EQ(failures_of("hook = {on_tick = function() if (ego.s - 10) / time > 99 then fail() end end}"), "");
}

TEST(NeverTrue, IncludesAHooksNanOnlyIfItCanBeCompared) {
  const auto hook = [](const std::string& body) {
    return failures_of("hook = {on_end = function() " + body + " end}",
                       "local sum, n, least, t = 0, 0, 1/0, {n = 0} function t.mean() return sum / n end "
                       "function t.low() return t.mean() < 5 end local function low(x) return x < 5 end");
  };
  for (const char* body :
       {"local mean = sum / n if n > 0 then fail('at ' .. mean) end",
        "local text = ('%.1f'):format(sum / n) if math.min(least, 3) < 1 then fail(text) end",
        "local text = string.format('%s', t.mean()) if t.n > 0 then fail(text) end"})
    EXPECT_EQ(hook(body), "") << body;
  for (const char* body :
       {"local mean = sum / n if mean < 5 then fail() end",
        "local mean mean = sum / n local twice = 2 * mean if twice < 5 then fail() end",
        "t.x = sum / n if t.x < 5 then fail() end", "t[1] = sum / n if t[1] < 5 then fail() end",
        "if least - least < 5 then fail() end", "if math.sqrt(n - 1) < 5 then fail() end",
        "if low(sum / n) then fail() end", "if t.low() then fail() end"})
    EXPECT_THAT(hook(body), HasSubstr("NaN")) << body;
}

TEST(LuaParser, TakesAChainOfAnyLength) {
  std::string chain = "kid.x < 0 or time";
  for (int i = 0; i < 50'000; ++i) chain += " + r";
  EXPECT_EQ(failures_of("never = " + as_function(chain + " < 0")), "");
}

}  // namespace
}  // namespace roadtest::test
