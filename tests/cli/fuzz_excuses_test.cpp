// Which failures of a run that did not go as planned the fuzzer reports.

#include <gmock/gmock.h>

#include "roadtest/fuzz/scenario_fuzzer.hpp"
#include "support/files.hpp"

namespace roadtest::test {
namespace {

using testing::IsEmpty;

class FuzzExcuses : public testing::Test {
 protected:
  ScenarioFuzzReport fuzz(const std::string& text) {
    return fuzz_scenario(load_templates(folder.write("case.yaml", text), towns).at(0), {.runs = 16});
  }

  const TempDir folder;
  TownCache towns;
};

TEST_F(FuzzExcuses, AnAgentThatStallsBeforeAnEventIsAFinding) {
  // At 1 m/s the car covers 20 m, so it reaches neither the event nor its goal.
  const auto report = fuzz(R"(map: {street: {}}
duration: 20 s
params: {v: [10 m/s, 1 m/s]}
actors:
  ego: {at: {road: 1, lane: -1, s: 10}, agent: {type: autopilot, speed: $v, to: {road: 1, lane: -1, s: 100}}}
  van: {at: {road: 1, lane: 1, s: 150}}
events: [{when: ego.s > 60, action: {destroy: van}}]
expect: [arrives: ego, eventually: not present(van)])");
  ASSERT_EQ(report.findings.size(), 1);
  EXPECT_EQ(report.findings[0].failure.kind, "arrives");
}

TEST_F(FuzzExcuses, AWaitForAnEventThatNeverComesIsNot) {
  const auto report = fuzz(R"(map: {street: {}}
duration: 20 s
params: {delay: [2 s, 50 s]}
actors:
  ego: {at: {road: 1, lane: -1, s: 10}, agent: {type: basic, speed: 8 m/s, to: {road: 1, lane: -1, s: 100}}}
  van: {at: {road: 1, lane: -1, s: 60}}
events: [{when: time > delay, action: {destroy: van}}]
expect: [arrives: ego])");
  EXPECT_THAT(report.findings, IsEmpty());
  EXPECT_GT(report.count(SampleKind::untested), 0);
  EXPECT_THAT(report.first_untested, testing::HasSubstr("never fired"));
}

TEST_F(FuzzExcuses, ARunWithNoRouteOrThatEndsAtOnceNeitherPassesNorIsAFinding) {
  // No route leads back along a street.
  const auto report = fuzz(R"(map: {street: {}}
duration: 2 s
params: {goal: [200, 100], stop: [1 s, 0 s]}
actors: {ego: {at: {road: 1, lane: -1, s: 150}, agent: {type: autopilot, to: {road: 1, lane: -1, s: $goal}}}}
end_when: time >= stop
expect: [no_collision: ego])");
  EXPECT_THAT(report.findings, IsEmpty());
  for (const Sample& sample : report.samples) {
    const bool tests = sample.values.at(0) == 0 && sample.values.at(1) == 0;
    EXPECT_EQ(sample.kind, tests ? SampleKind::passed : SampleKind::untested);
  }
}

TEST_F(FuzzExcuses, ShrinkingDoesNotMakeTheRunEndAtOnce) {
  // 0 is the roundest value that breaks the claim, but it ends the run on its first tick.
  const auto report = fuzz(R"(map: {street: {}}
duration: 2 s
params: {x: {min: -0.7, max: 1.7, default: 1.7}}
actors: {ego: {at: {road: 1, lane: -1, s: 10}, agent: basic}}
end_when: time >= math.abs(x)
expect: [eventually: time > 0.9])");
  EXPECT_GT(report.findings.at(0).result.ticks, 1);
}

}  // namespace
}  // namespace roadtest::test
