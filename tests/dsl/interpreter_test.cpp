// A Scenario is const data: all Lua state belongs to one Run.

#include <future>

#include "roadtest/runner/run.hpp"
#include "scenarios.hpp"
#include "support/files.hpp"

namespace roadtest::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;
using ScenarioRun = roadtest::Run;  // Inside a test, `Run` names a member of testing::Test.

class Interpreters : public testing::Test {
 protected:
  std::shared_ptr<const Scenario> load(const std::string& text, const std::filesystem::path& file) {
    return std::make_shared<const Scenario>(parse_cases(text, file, towns_).at(0).build());
  }

  /// The error from copying a run of the scenario; empty if the copy succeeds.
  std::string copy_error(const std::string& text, const std::filesystem::path& file) {
    const ScenarioRun run(load(text, file));
    try {
      ScenarioRun(run).step();
      return "";
    } catch (const InputError& error) {
      return to_string(error.diagnostic());
    }
  }

  static CaseResult finish(ScenarioRun run) {
    while (!run.over()) run.step();
    return run.conclude();
  }

  /// Counts Frames in a local, a global and a module. A run passes, and ends on tick 30, only if all three
  /// counts start from 0.
  std::shared_ptr<const Scenario> counting_scenario() {
    folder_.write("counter.lua", "local n = 0 return function() n = n + 1 return n end");
    return load(R"(
local next_count = require("counter")
local in_local = 0
in_global = 0
return {
  map = {street = {}}, duration = 5,
  end_when = function() return next_count() == 31 end,
  expect = {
    {always = {value = function() in_local = in_local + 1 return in_local end, below = 40}},
    {always = {value = 'math.random()', below = 1}},
    {always = "in_global < 31"},
    {hook = {
      on_tick = function() in_global = in_global + 1 end,
      on_end = function() if in_global ~= 31 then fail("counted " .. in_global) end end,
    }},
  },
})",
                folder_.path() / "case.lua");
  }

  static void expect_counted_from_zero(const CaseResult& result) {
    EXPECT_EQ(failures(result), "");
    EXPECT_EQ(result.ticks, 30);
    EXPECT_EQ(result.outcomes.at(0).verdict.margin, 40 - 31);
  }

  TempDir folder_;
  TownCache towns_;
};

TEST_F(Interpreters, EachRunStartsFromFreshState) {
  const auto scenario = counting_scenario();
  ScenarioRun paused(scenario);
  for (int tick = 0; tick < 10; ++tick) paused.step();
  const CaseResult first = finish(ScenarioRun(scenario));
  const CaseResult second = finish(std::move(paused));
  expect_counted_from_zero(first);
  expect_counted_from_zero(second);
  EXPECT_EQ(first.outcomes.at(1).verdict.margin, second.outcomes.at(1).verdict.margin);
}

TEST_F(Interpreters, OneScenarioRunsOnSeveralThreadsAtOnce) {
  const auto scenario = counting_scenario();
  std::vector<std::future<void>> threads(4);
  for (std::future<void>& thread : threads) {
    thread = std::async(std::launch::async, [&] {
      for (int run = 0; run < 10; ++run) expect_counted_from_zero(finish(ScenarioRun(scenario)));
    });
  }
  for (std::future<void>& thread : threads) thread.get();
}

TEST_F(Interpreters, EditingAModuleDoesNotChangeALoadedScenario) {
  const auto scenario = counting_scenario();
  folder_.write("counter.lua", "error('edited')");
  expect_counted_from_zero(finish(ScenarioRun(scenario)));
}

TEST_F(Interpreters, FunctionsKeepTheirPlacesWhenExtendsRemovesSome) {
  folder_.write("base.lua", R"(
local function below(bound) return {always = {value = function() return bound - 1 end, below = 10}} end
return {
  {map = "town", expect = {below(9)}},
  {map = {street = {}}, duration = 1, end_when = function() return time > 0.49 end,
   expect = {below(1), below(2), below(3)}},
})");
  const CaseResult result =
      finish(ScenarioRun(load("extends: base.lua#2\nexpect: {1: null}", folder_.path() / "case.yaml")));
  ASSERT_EQ(result.outcomes.size(), 2);
  EXPECT_EQ(result.outcomes[0].verdict.margin, 9);
  EXPECT_EQ(result.outcomes[1].verdict.margin, 8);
  EXPECT_EQ(result.ticks, 10);
}

TEST_F(Interpreters, APlotReadsAValueWithoutCallingItsFunctionAgain) {
  const auto scenario = load(R"(
local calls = 0
local function count() calls = calls + 1 return calls end
return {map = {street = {}}, expect = {{always = {value = count, above = 0, within = 0.06}}}})",
                             "case.lua");
  const Measure plot = scenario->checks.at(0).gauge.value().new_measure();
  ScenarioRun run(scenario);
  for (const std::optional<double> calls :
       {std::optional(1.0), std::optional(2.0), std::optional<double>()}) {
    EXPECT_EQ(plot.evaluate(run.context()), calls);
    EXPECT_EQ(plot.evaluate(run.context()), calls);
    run.step();
  }
}

TEST_F(Interpreters, ACopyKeepsEventTimesAndRandomNumbers) {
  ScenarioRun run(load(R"(
map: {street: {}}
duration: 10 s
params: {wait: 2.99 s}
actors: {car: {at: {road: 1, lane: -1, s: 10}}}
events: [{name: table, when: time > 0.99, action: {destroy: car}}]
end_when: since("table") > wait
expect: [always: {value: time + math.random(), below: 100}])",
                       "case.yaml"));
  for (int tick = 0; tick < 40; ++tick) run.step();
  const CaseResult copy = finish(run);
  const CaseResult original = finish(std::move(run));
  EXPECT_NEAR(copy.time, 1.05 + 3, 1e-9);  // The event is in the Frame after its condition first holds.
  EXPECT_EQ(copy.trace_hash, original.trace_hash);
  EXPECT_EQ(copy.outcomes.at(0).verdict.margin, original.outcomes.at(0).verdict.margin);
}

TEST_F(Interpreters, ARunWithALuaFunctionCannotBeCopied) {
  const auto file = [](const std::string& expectation) {
    return "return {map = {street = {}},\n  expect = {\n    " + expectation + "}}";
  };
  EXPECT_EQ(copy_error(file("{always = 'time < 100'}"), "case.lua"), "");
  for (const char* expectation :
       {"{always = function() return true end}", "{hook = {on_end = function() end}}"}) {
    EXPECT_THAT(copy_error(file(expectation), "case.lua"),
                AllOf(StartsWith("case.lua:3:"), HasSubstr("a run with a Lua function cannot be copied")));
  }
}

TEST_F(Interpreters, ARunWhoseExpressionCanKeepStateCannotBeCopied) {
  for (const std::string expression : {
           "(function() n = time return true end)()",
           "rawset(math, 'n', time) ~= nil",
           "table.insert(math, time) == nil",
           "--[[ a comment ]] rawset(math, 'n', time) ~= nil",
           "[[']] ~= rawset(math, 1, time)",
       }) {
    EXPECT_THAT(copy_error("map: {street: {}}\nexpect:\n  - always: \"" + expression + "\"", "case.yaml"),
                AllOf(StartsWith("case.yaml:3:13:"), HasSubstr("cannot be copied")))
        << expression;
  }
}

TEST_F(Interpreters, ACheckMovedToAnotherScenarioIsAnError) {
  Scenario scenario = *load("map: {street: {}}\nexpect: [always: time < 100]", "first.yaml");
  scenario.checks = load("map: {street: {}}\nexpect: [always: time > 100]", "second.yaml")->checks;
  EXPECT_THAT([&] { ScenarioRun{scenario}; },
              testing::ThrowsMessage<InputError>(HasSubstr("the scenario that it was loaded with")));
}

TEST_F(Interpreters, AScenarioWithNoExpressionHasNoInterpreter) {
  EXPECT_FALSE(load("map: {street: {}}\nexpect: [no_collision: all]", "case.yaml")->interpreter);
}

}  // namespace
}  // namespace roadtest::test
