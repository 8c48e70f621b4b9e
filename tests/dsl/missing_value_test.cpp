// An absent actor, or `since` before its event, neither decides a claim nor hides what does.

#include <fmt/core.h>

#include "expression_scenario.hpp"
#include "roadtest/base/random.hpp"
#include "roadtest/dsl/check_trace.hpp"
#include "support/files.hpp"

namespace roadtest::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;

/// A condition, and its value in the first second: 'F', 'T', or '?' for unknown.
struct KnownCondition {
  std::string text;
  char value = '?';
};

/// Kleene's truth tables, by the operands' places in "F?T".
char kleene(std::string_view operation, char left, char right = 'F') {
  const std::string_view table = operation == "and"  ? "FFFF??F?T"
                                 : operation == "or" ? "F?T??TTTT"
                                                     : "TTT???FFF";
  constexpr std::string_view values = "F?T";
  return table[3 * values.find(left) + values.find(right)];
}

KnownCondition random_condition(Random& random, std::size_t depth) {
  static const std::vector<KnownCondition> leaves{{"ego.speed < 1", 'F'},
                                                  {"present(kid)", 'F'},
                                                  {"fired('late')", 'F'},
                                                  {"slow()", 'F'},
                                                  {"ego.road == '1'", 'T'},
                                                  {"time >= 0", 'T'},
                                                  {"ego.speed > limit", 'T'},
                                                  {"moving()", 'T'},
                                                  {"kid.lane ~= 1", '?'},
                                                  {"distance(ego, kid) < 1", '?'},
                                                  {"since('late') < 9", '?'},
                                                  {"on_road(kid, 1)", '?'},
                                                  {"kid.in_junction", '?'},
                                                  {"math.max(0, kid.speed) == 0", '?'},
                                                  {"kid.road:sub(1, 1) == '1'", '?'},
                                                  {"math.min(kid.x, ego.speed) > 20", 'F'},
                                                  {"5 < math.max(ego.speed, kid.x)", 'T'},
                                                  {"math.min(kid.x, 50) < 40", '?'},
                                                  {"kid.road < '2'", '?'},
                                                  {"math.floor(since('late')) == 2", '?'}};
  if (depth == 0) return leaves[random.below(leaves.size())];
  const KnownCondition a = random_condition(random, depth - 1);
  const KnownCondition b = random_condition(random, random.below(depth));
  const KnownCondition c = random_condition(random, 0);
  switch (random.below(4)) {
    case 0:
      return {fmt::format("not ({})", a.text), kleene("not", a.value)};
    case 1:
      return {fmt::format("({} and {})", a.text, b.text), kleene("and", a.value, b.value)};
    case 2:
      return {fmt::format("({} or {})", b.text, a.text), kleene("or", b.value, a.value)};
    default:
      return {fmt::format("({} or {} and {})", a.text, b.text, c.text),
              kleene("or", a.value, kleene("and", b.value, c.value))};
  }
}

/// `always` must be violated by false alone, and `never` by true alone. A window opens for true alone.
void expect_value(const std::string& condition, char value) {
  const CaseResult result = run_one(
      scenario_with(
          fmt::format("always = {{value = {0}, within = 0.2}}}}, {{never = {{value = {0}, within = 0.2}}}}, "
                      "{{always = {{value = 'true', after = {0}}}",
                      condition),
          "limit = 2 function slow() return ego.speed < 1 end function moving() return not slow() end"),
      "case.lua");
  ASSERT_GE(result.outcomes.size(), 3) << failures(result);
  const auto is_violated = [&](std::size_t i) {
    return !result.outcomes[i].verdict.passed && !result.outcomes[i].verdict.untested;
  };
  EXPECT_EQ(is_violated(0), value == 'F');
  EXPECT_EQ(is_violated(1), value == 'T');
  if (value == '?') {
    EXPECT_TRUE(result.outcomes[0].verdict.untested && result.outcomes[1].verdict.untested);
  }
  EXPECT_EQ(result.outcomes[2].verdict.message.find("from 0.00 s") != std::string::npos, value == 'T');
}

TEST(MissingValues, FollowKleenesLogicInTextAndInFunctions) {
  Random random(7);
  for (unsigned i = 0; i < 200; ++i) {
    const KnownCondition condition = random_condition(random, i % 4);
    SCOPED_TRACE(condition.text);
    expect_value(as_text(condition.text), condition.value);
    expect_value(as_function(condition.text), condition.value);
  }
}

TEST(MissingValues, NeitherFailAClaimNorHideAViolation) {
  for (const auto& form : {as_text, as_function}) {
    EXPECT_EQ(failures_of("always = " + form("since('late') < 5 or ego.speed < 1")), "");
    EXPECT_EQ(failures_of("always = " + form("since('late') < 0.5 or ego.speed < 1")), "always ");
    EXPECT_EQ(failures_of("never = " + form("distance(ego, kid) < 1 or time < 0.5")), "never ");
    EXPECT_EQ(failures_of("never = " + form("time < 0.5 or distance(ego, kid) < 1")), "never ");
    EXPECT_EQ(failures_of("never = " + form("kid.lane ~= 1 or not (since('late') < 3)")), "");
  }
}

TEST(MissingValues, LeaveAMeasureWithNoValue) {
  const auto least = [](const std::string& value) {
    const CaseResult result =
        run_one(scenario_with("always = {above = -9, value = " + value + "}"), "case.lua");
    return result.outcomes.at(0).verdict.margin.value() - 9;
  };
  for (const auto& form : {as_text, as_function, as_statements}) {
    EXPECT_EQ(least(form("math.max(-1, since('late'))")), 0);
    EXPECT_EQ(least(form("present(kid) and distance(ego, kid) or -2")), -2);
  }
  EXPECT_EQ(least(as_text("math.floor(since('late'))")), 0);
}

/// Judges the first half second, in which `kid` is absent.
Verdict verdict_without_kid(const std::string& claim, const std::string& bounds, const std::string& value) {
  const std::string expectation = fmt::format("{} = {{within = 0.5, {}, value = {}}}", claim, bounds, value);
  const CaseResult result = run_one(scenario_with(expectation, "function x(a) return a.x end"), "case.lua");
  EXPECT_FALSE(result.outcomes.empty()) << failures(result);
  return result.outcomes.at(0).verdict;
}

TEST(MissingValues, LeaveTheOtherArgumentsOfMinAndMaxToBoundAValue) {
  for (const char* at_most_3 : {"math.min(kid.x, 3)", "math.min(x(kid), 3, 7)", "-math.max(kid.x, -3)",
                                "2 * math.min(kid.x, 8) / 4 - 1", "math.min(math.max(kid.x, 1), 3)"}) {
    for (const auto& form : {as_text, as_function}) {
      SCOPED_TRACE(form(at_most_3));
      EXPECT_EQ(verdict_without_kid("always", "above = 5", form(at_most_3)).margin, -2);
      EXPECT_EQ(verdict_without_kid("never", "below = 5", form(at_most_3)).margin, -2);
      EXPECT_TRUE(verdict_without_kid("eventually", "below = 5", form(at_most_3)).passed);
      EXPECT_TRUE(verdict_without_kid("always", "below = 2", form(at_most_3)).untested);
      EXPECT_TRUE(verdict_without_kid("never", "above = 2", form(at_most_3)).untested);
    }
  }
  for (const char* unbounded :
       {"math.abs(math.min(kid.x, 3))", "1 / math.min(kid.x, 3)", "math.min(kid.x, 3) - math.min(kid.y, 3)"})
    EXPECT_TRUE(verdict_without_kid("always", "above = 0.5", as_text(unbounded)).untested) << unbounded;
}

TEST(MissingValues, HideNoViolationInAMinOfSeveralStatements) {
  for (const std::string least : {"math.min(kid.x, time)", "math.min(time, kid.x)"}) {
    for (const std::string& claim :
         {"always = {above = 0.5, value = " + as_statements(least) + "}",
          "always = " + as_statements(least + " > 0.5"), "never = " + as_statements(least + " < 0.5")})
      EXPECT_THAT(failures_of(claim), HasSubstr("present(\"kid\")")) << claim;
    EXPECT_EQ(failures_of("always = {above = -1, value = " + as_statements(least) + "}"), "");
  }
}

TEST(MissingValues, StillGuardTheCodeAfterThem) {
  const std::string hook = "hook = {on_tick = function() if present(kid) then start = 0 end end}}, {";
  EXPECT_EQ(failures_of(hook + "always = " + as_function("since('late') > -ego.speed and ego.s - start > 0"),
                        "local start"),
            "");
  EXPECT_EQ(failures_of("eventually = " + as_function("since('late') > 0.2 and count()"),
                        "local function count() assert(time > 1.2) return true end"),
            "");
}

TEST(MissingValues, HideNoErrorOfTheUsersOwn) {
  EXPECT_THAT(failures_of("never = " + as_function("since('late') > 5 or error('mine')")), HasSubstr("mine"));
  EXPECT_THAT(failures_of("never = function() assert(since('late') > 5, 'mine') return false end"),
              HasSubstr("mine"));
  EXPECT_THAT(failures_of("never = " + as_text("time > 9 or ego.x + {} > 1")), HasSubstr("arithmetic"));
  EXPECT_THAT(failures_of("never = " + as_text("kid.x ~= 1 or (function() while true do end end)()")),
              HasSubstr("endless loop"));
}

TEST(MissingValues, RunNoSideEffectTwice) {
  EXPECT_EQ(failures_of("never = " + as_function("count() or since('late') > 5") +
                            "}, {hook = {on_end = function() if n ~= 41 then fail(n) end end}",
                        "local n = 0 local function count() n = n + 1 return false end"),
            "");
}

TEST(MissingValues, LeaveAFunctionItsOwnVariables) {
  const std::string prologue =
      "local half <const> = 0.5 local early <const> = half / 2 local late = 9 local o = {limit = 0.3} "
      "function o:check() return function() return kid.x < 0 or time < self.limit end end "
      "local function before(t) return function() return kid.x < 0 or time < t end end";
  EXPECT_EQ(failures_of("never = " + as_function("kid.x < 0 or time < early"), prologue), "never ");
  EXPECT_EQ(failures_of("never = o:check()", prologue), "never ");
  EXPECT_EQ(failures_of("never = before(0.3)}, {never = before(-1)", prologue), "never ");
  EXPECT_EQ(failures_of("never = " + as_function("kid.x < 0 or time > late and time < 0.9") +
                            "}, {hook = {on_tick = function() late = 0.5 end}",
                        prologue),
            "never ");
}

TEST(MissingValues, FindTheRightOneOfSeveralFunctionsOnALine) {
  const CaseResult result = run_one(scenario_with("never = " + as_function("kid.x < 0 or time < 0") +
                                                      "}, {never = " + as_function("kid.x < 0 or time < 1"),
                                                  "--\r\n--\r--\n\r"),
                                    "case.lua");
  ASSERT_EQ(failures(result), "never ");
  EXPECT_TRUE(result.outcomes[0].verdict.passed);
}

TEST(MissingValues, AreAnErrorWhereTheyMayHaveDecidedAFunction) {
  EXPECT_EQ(failures_of("never = " + as_statements("distance(ego, kid) < 1")), "");
  EXPECT_THAT(failures_of("never = " + as_statements("distance(ego, kid) < 1 or time < 0.5")),
              AllOf(StartsWith("case.lua:2:"), HasSubstr("present(\"kid\")")));
  EXPECT_THAT(failures_of("always = " + as_statements("since('late') < 5")), HasSubstr("fired(\"late\")"));
  EXPECT_THAT(failures_of("never = 'near()'", "function near() return kid.x < 1 or time < 0.5 end"),
              HasSubstr("present(\"kid\")"));
  EXPECT_EQ(failures_of("always = " + as_statements("not fired('late') or since('late') < 5")), "");
}

TEST(MissingValues, LetAHookWaitForAnEventThatComes) {
  const auto hook = [](const std::string& when, const std::string& body) {
    return failures_of(fmt::format("hook = {{{} = function() {} end}}", when, body));
  };
  EXPECT_EQ(hook("on_tick", "if since('late') > 5 then fail() end"), "");
  EXPECT_EQ(hook("on_tick", "if since('late') > 0.5 then fail() end"), "hook ");
  EXPECT_EQ(hook("on_tick", "if since('unfired') > 0.5 then fail() end"), "");
  EXPECT_EQ(hook("on_start", "if since('late') > 0.5 then fail() end"), "hook ");
  EXPECT_EQ(hook("on_tick", "if fired('unfired') and since('unfired') > 0.5 then fail() end"), "");
  EXPECT_THAT(hook("on_tick", "if not (since('late') < 5) then fail('slow') end"),
              AllOf(HasSubstr("slow"), HasSubstr("fired(\"late\")")));
}

TEST(MissingValues, PassNoHookThatWaitsInVainForARequiredEvent) {
  std::string scenario =
      scenario_with("hook = {on_tick = function() if since('unfired') > 0.5 then fail() end end}");
  scenario.replace(scenario.find("optional = true"), 15, "optional = false");
  EXPECT_EQ(run_one(scenario, "case.lua").status(), CaseStatus::failed);
}

TEST(MissingValues, SkipTheTicksOfAModulesPureFunction) {
  const TempDir folder;
  folder.write("helpers.lua", R"(
    local M = {near = function(a, b, d) return distance(a, b) < d end}
    function M.gap(a, b) return clearance(a, b) end
    function M.safe(a, b) return M.gap(a, b) > 0.3 and time > 0.5 end
    function M.counted(a, b) M.calls = (M.calls or 0) + 1 return M.gap(a, b) end
    return M)");
  const auto judge = [&](const std::string& claim) {
    return failures(
        run_one(scenario_with(claim, "local h = require('helpers')"), (folder.path() / "case.lua").string()));
  };
  EXPECT_EQ(judge("always = " + as_statements("h.gap(ego, kid) > 0.3")), "");
  EXPECT_EQ(judge("always = " + as_statements("h.gap(ego, kid) > 99")), "always ");
  EXPECT_EQ(judge("eventually = " + as_function("not h.near(ego, kid, 50)")), "");
  EXPECT_EQ(judge("eventually = " + as_function("not h.near(ego, kid, 99)")), "eventually ");
  for (const char* unclear : {"h.safe(ego, kid)", "h.counted(ego, kid) > 0.3"})
    EXPECT_THAT(judge("always = " + as_statements(unclear)), HasSubstr("present(\"kid\")")) << unclear;
}

TEST(MissingValues, MayBeStored) {
  const std::string store = "hook = {on_tick = function() age = since('late') end}}, {";
  EXPECT_EQ(failures_of(store + "always = " + as_function("age < 5"), "local age"), "");
  EXPECT_EQ(failures_of(store + "always = {below = 5, value = " + as_function("age") + "}", "local age"), "");
}

TEST(Fired, TellsWhetherAnEventHasFired) {
  EXPECT_EQ(failures_of("always = [[fired('late') == present(kid) and not fired('unfired')]]"), "");
  EXPECT_THAT(failures_of("never = [[fired('lat')]]"), HasSubstr("there is no event"));
}

TEST(Fired, TakesNoNameFromTheScenario) {
  EXPECT_EQ(failures_of("always = 'fired == 3'", "fired = 3"), "");
  EXPECT_TRUE(passes("map: town\nduration: 1 s\nparams: {fired: 3}\nexpect: [always: fired == 3]"));
  EXPECT_TRUE(
      passes("map: town\nduration: 1 s\nactors: {fired: {at: {spawn_point: 0}}}\n"
             "expect: [always: fired.speed < 1]"));
}

TEST(Fired, ReplacesSinceWhereThatHasNoAnswer) {
  for (const char* claim :
       {"always = [[since('late') >= 0 or ego.speed < 1]]", "always = [[since('late') > 0]]",
        "never = [[not (0 <= since('late')) and ego.speed > 1]]",
        "never = [[since('late') ~= since('late')]]"}) {
    EXPECT_THAT(failures_of(claim), HasSubstr("write fired('late')")) << claim;
  }
  EXPECT_EQ(failures_of("eventually = [[since('late') >= 0 and ego.speed > 1]]"), "");
  EXPECT_EQ(failures_of("eventually = [[since('late') >= 0 or ego.speed < 1]]"), "");
}

/// Judges a log in which `a` is the hero at x = 0, and then `b` at x = 50 from `handover` on.
std::string failures_in_log(const std::string& claim, int handover = 2) {
  const TempDir folder;
  std::string log = "time,actor,role,x,y,yaw\n";
  for (int time = 0; time < 4; ++time) {
    if (time < 2) log += fmt::format("{},a,hero,0,0,0\n", time);
    if (time >= handover) log += fmt::format("{},b,hero,50,0,0\n", time);
    log += fmt::format("{},fired,,90,0,0\n", time);
  }
  const TraceCheck check =
      check_trace(folder.write("log.csv", log), folder.write("rules.yaml", "expect:\n  - " + claim), {});
  const CaseResult& result = check.results.at(0);
  return result.status() == CaseStatus::passed ? "" : explain(result);
}

TEST(RolesInExpressions, FollowWhoeverHoldsThem) {
  EXPECT_EQ(failures_in_log("always: hero.x == (time < 2 and 0 or 50) and fired.x == 90"), "");
  EXPECT_EQ(failures_in_log("always: hero.name == (time < 2 and 'a' or 'b')"), "");
  EXPECT_THAT(failures_in_log("never: hero.x > 40"), HasSubstr("was true at 2.00 s"));
  EXPECT_THAT(failures_in_log("never: hero.x > 99", 1), HasSubstr("both a and b have the role \"hero\""));
}

TEST(RolesInExpressions, AreNotTheNamesThatEventsHave) {
  const auto judge = [](const std::string& name) {
    const TempDir folder;
    const std::string rules = "return {expect = {{hook = {on_event = function(e) if e.actor == '" + name +
                              "' and e.time > 9 then fail() end end}}}}";
    const TraceCheck check =
        check_trace(folder.write("log.csv", "time,actor,role,x,y,yaw\n0,a,hero,0,0,0\n1,a,hero,0,0,0\n"),
                    folder.write("rules.lua", rules), {});
    return explain(check.results.at(0));
  };
  EXPECT_THAT(judge("a"), testing::Not(testing::AnyOf(HasSubstr("is a role"), HasSubstr("has no actor"))));
  EXPECT_THAT(judge("hero"), HasSubstr("\"hero\" is a role"));
  EXPECT_THAT(judge("ghost"), HasSubstr("the trace has no actor \"ghost\""));
}

TEST(RolesInExpressions, ANameThatIsNobodyLetsNoClaimPass) {
  for (const char* claim :
       {"always: hero.x < 99 or ghost.x > 0", "always: ghost.x > 0 or hero.x < 99",
        "never: present('ghost') and hero.x > 0", "always: actor('gh' .. 'ost').x > 0 or true",
        "always: {value: hero.x, below: 99, after: time >= 0 or ghost.x > 0}"}) {
    EXPECT_THAT(failures_in_log(claim), HasSubstr("the trace has no actor \"ghost\"")) << claim;
  }
}

}  // namespace
}  // namespace roadtest::test
