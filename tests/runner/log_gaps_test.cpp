// Logs in which an actor's rows stop for a while, or whose names and heights do not fit the expectation.

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "roadtest/dsl/check_trace.hpp"
#include "support/files.hpp"

namespace roadtest::test {
namespace {

class GappedLog : public testing::Test {
 protected:
  /// Adds the rows, for 20 s, of a car that drives along x at 10 m/s. `gap` leaves out 4 s to 14 s.
  void add_driver(const std::string& name, double y, bool gap) {
    for (int time = 0; time <= 20; ++time) {
      if (!gap || time < 4 || time > 14)
        rows += fmt::format("{},{},{},{},0,0,4,2\n", time, name, 10 * time, y);
    }
  }

  void add_parked(const std::string& name, double x, double y, double z = 0) {
    for (int time = 0; time <= 20; ++time) rows += fmt::format("{},{},{},{},{},0,4,2\n", time, name, x, y, z);
  }

  /// The error's message, or else `passed` or `failed`.
  std::string judge(const std::string& expectation) const {
    const auto log = folder.write("log.csv", "time,actor,x,y,z,yaw,length,width\n" + rows);
    const auto rules =
        folder.write("rules.yaml", "map: {street: {length: 300 m}}\nexpect: [" + expectation + "]\n");
    const CaseResult result = check_trace(log, rules).results.at(0);
    if (result.error) return result.error->message;
    return result.status() == CaseStatus::passed ? "passed" : "failed";
  }

  TempDir folder;
  std::string rows;
};

TEST_F(GappedLog, NoCollisionCannotPassIfTheAbsentActorCouldHaveReachedAnother) {
  add_driver("ego", 1.75, true);
  add_parked("near", 100, 1.75);
  add_parked("far", 100, 500);
  for (const char* actor : {"ego", "near", "all"}) {
    EXPECT_THAT(
        judge(std::string("no_collision: ") + actor),
        testing::StartsWith(R"("ego" has no row between 3 s and 15 s, and could have touched "near")"));
  }
  EXPECT_EQ(judge("no_collision: far"), "passed");
}

TEST_F(GappedLog, TwoAbsentActorsCouldHaveReachedEachOther) {
  add_driver("ego", 1.75, true);
  add_driver("beside", 5.25, true);
  add_driver("far", 500, false);
  EXPECT_THAT(judge("no_collision: ego"), testing::HasSubstr("could have touched \"beside\""));
}

TEST_F(GappedLog, ADropoutOfTheWholeLogIsAGap) {
  add_driver("ego", 1.75, true);
  add_driver("beside", 5.25, true);
  EXPECT_THAT(judge("no_collision: ego"), testing::HasSubstr("no row between 3 s and 15 s"));
}

TEST_F(GappedLog, AViolationThatTheLogShowsStaysAFailure) {
  add_driver("ego", 1.75, true);
  add_parked("near", 100, 1.75);
  add_parked("hit", 180, 1.75);
  EXPECT_EQ(judge("no_collision: ego"), "failed");
}

TEST_F(GappedLog, ARuleCannotPassForAnActorThatWasNotSeen) {
  add_driver("ego", 1.75, true);
  add_driver("seen", 1.75, false);
  EXPECT_THAT(judge("keeps_direction: ego"), testing::HasSubstr("cannot be judged then"));
  EXPECT_EQ(judge("keeps_direction: seen"), "passed");
  EXPECT_EQ(judge("arrives: {actor: ego, to: {x: 200, y: 1.75}}"), "passed");
}

TEST_F(GappedLog, StopsFindsItsObstacleOnAnotherDatumAndRefusesAWrongName) {
  rows = "0,ego,10,1.75,0.1,0,4,2\n";
  for (int time = 1; time <= 20; ++time) rows += fmt::format("{},ego,18,1.75,0.1,0,4,2\n", time);
  add_parked("lead", 25, 1.75, 412);
  add_parked("other", 200, 1.75, -6);
  EXPECT_EQ(judge("stops: {actor: ego, before: lead}"), "passed");
  EXPECT_THAT(judge("stops: {actor: ego, before: leed}"), testing::HasSubstr("did you mean \"lead\""));
}

}  // namespace
}  // namespace roadtest::test
