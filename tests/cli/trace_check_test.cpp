// `trace check` on files that do not fit their expectations or their map, and on the traces of varied runs.

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "roadtest/dsl/check_trace.hpp"
#include "support/command.hpp"
#include "support/files.hpp"
#include "support/recorder.hpp"

namespace roadtest::test {
namespace {

using testing::HasSubstr;

class CheckedLogs : public testing::Test {
 protected:
  CaseResult check(const std::string& rows, const std::string& expectations) const {
    const auto log = folder.write("log.csv", "time,actor,role,type,x,y,z,yaw,length,width\n" + rows);
    const auto rules = folder.write("rules.yaml", "map: {street: {}}\nexpect: [" + expectations + "]\n");
    return check_trace(log, rules).results.at(0);
  }

  /// The rows of a hero that drives along x, with this y in each second.
  static std::string hero_rows(const std::vector<double>& ys) {
    std::string rows;
    for (std::size_t i = 0; i < ys.size(); ++i)
      rows += fmt::format("{},7,hero,vehicle,{},{},0,0,4,2\n", i, 10 + 5 * i, ys[i]);
    return rows;
  }

  static std::string error_of(const CaseResult& result) { return result.error ? result.error->message : ""; }

  TempDir folder;
};

TEST_F(CheckedLogs, EveryHolderOfARoleIsJudged) {
  const std::string walker = "0,kid,hero,walker,90,30,0,0,1,1\n";
  const std::string second = "0,8,hero,vehicle,50,-1.75,0,0,4,2\n0,9,,vehicle,53,-1.75,0,0,4,2\n";
  const CaseResult result =
      check(hero_rows({1.75}) + walker + second, "no_collision: hero, keeps_direction: hero");
  ASSERT_EQ(result.outcomes.size(), 2) << error_of(result);
  for (const Outcome& outcome : result.outcomes) {
    EXPECT_FALSE(outcome.verdict.passed) << outcome.kind;
    EXPECT_EQ(outcome.verdict.moment.value().actor, "8");
  }
  EXPECT_THAT(error_of(check(walker, "keeps_direction: hero")), HasSubstr("\"hero\" is a walker"));
}

TEST_F(CheckedLogs, ARuleThatCannotBeJudgedLeavesTheOtherVerdicts) {
  const std::string crash = hero_rows({1.75}) + "0,van,,vehicle,12,1.75,0,0,4,2\n";
  for (const auto& [rule, cause] : {std::pair{"no_collision: herro", "did you mean \"hero\""},
                                    {"fails: {no_collision: nobody}", "no actor \"nobody\""},
                                    {"obeys_lights: hero", "light"}}) {
    const CaseResult result = check(crash, std::string(rule) + ", no_collision: hero");
    EXPECT_EQ(result.status(), CaseStatus::error);
    EXPECT_THAT(error_of(result), HasSubstr(cause));
    EXPECT_THAT(result.outcomes.at(0).verdict.message, HasSubstr("collided with vehicle \"van\""));
  }
}

TEST_F(CheckedLogs, MapRulesFarOffTheMapAreErrors) {
  for (const char* rule : {"obeys_speed_limit: hero", "keeps_direction: all", "stays_on_road: hero"}) {
    EXPECT_THAT(error_of(check(hero_rows({900, 900}), rule)), HasSubstr("far from every lane")) << rule;
    EXPECT_EQ(check(hero_rows({1.75, 1.75}), rule).status(), CaseStatus::passed) << rule;
  }
  EXPECT_EQ(check(hero_rows({900, 900}), "no_collision: hero").status(), CaseStatus::passed);
  EXPECT_EQ(check(hero_rows({1.75, 40, 60, 80}), "stays_on_road: hero").status(), CaseStatus::failed);
}

TEST_F(CheckedLogs, AVeryFastMoveIsDrivenIfTheSpeedBearsItOut) {
  const auto status = [&](int speed) {
    const std::string log = fmt::format(
        "time,actor,x,y,yaw,speed,length,width\n0,a,0,0,0,{0},4,2\n0,b,80,0,0,0,4,2\n1,a,200,0,0,{0},4,2\n1,"
        "b,80,0,0,0,4,2\n",
        speed);
    return roadtest({"trace", "check", folder.write("log.csv", log), "--expect",
                     folder.write("rules.yaml", "expect: [no_collision: a]")})
        .status;
  };
  EXPECT_EQ(status(200), 1);
  EXPECT_EQ(status(10), 0);
}

TEST_F(CheckedLogs, AStopSignThatTheMapLacksGetsAWarning) {
  Recorder recorder("Nowhere");
  recorder.add(1, Recorder::vehicle, "vehicle.audi.tt", "hero", {10, 1.75, 0});
  recorder.add(2, Recorder::sign, "traffic.stop", "", {60, 5, 0});
  recorder.frame(0);
  EXPECT_THAT(roadtest({"trace", "check", folder.write("run.log", recorder.bytes()), "--map", "{street: {}}",
                        "--expect", folder.write("rules.yaml", "expect: [no_collision: hero]")})
                  .err,
              HasSubstr("lacks the recording's stop sign at (60, 5)"));
}

TEST_F(CheckedLogs, ATraceIsJudgedWithTheParametersAndSeedOfItsRun) {
  const std::string scenario = folder.write("drive.yaml", R"(
map: {street: {}}
duration: 1 s
params: {limit: 20 m/s, start: [10, 20]}
actors:
  ego: {at: {road: 1, lane: -1, s: $start}, speed: 10 m/s}
expect: [always: {value: ego.speed, below: $limit}]
)");
  const std::filesystem::path traces = folder.path() / "traces";
  ASSERT_EQ(roadtest({"run", scenario, "--set", "limit=5 m/s", "--set", "start=[30, 40]", "--seed", "9",
                      "--trace", traces})
                .status,
            1);
  int files = 0;
  for (const auto& trace : std::filesystem::directory_iterator(traces)) {
    const std::vector<CaseResult> results = check_trace(trace, scenario).results;
    ASSERT_EQ(results.size(), 1);
    EXPECT_EQ(results[0].status(), CaseStatus::failed);
    EXPECT_EQ(results[0].info.name, open_trace(trace)->header().title);
    EXPECT_EQ(results[0].info.seed, 9);
    EXPECT_EQ(check_trace(trace, scenario, {.set = {"limit=15 m/s"}}).results.at(0).status(),
              CaseStatus::passed);
    ++files;
  }
  EXPECT_EQ(files, 2);
}

TEST_F(CheckedLogs, ARunWhoseAgentFailedIsNotConvertedToCsv) {
  const std::string scenario = folder.write("drive.yaml", R"(
map: {street: {}}
actors:
  ego: {at: {road: 1, lane: -1, s: 10}, agent: {type: process, command: ["false"]}}
expect: [no_collision: ego]
)");
  ASSERT_EQ(roadtest({"run", scenario, "--allow-exec", "--trace", folder.path()}).status, 1);
  const Ran ran =
      roadtest({"trace", "convert", folder.path() / "drive.trace", "-o", folder.path() / "drive.csv"});
  EXPECT_EQ(ran.status, 2);
  EXPECT_THAT(ran.err, HasSubstr("CSV holds no events"));
  EXPECT_FALSE(std::filesystem::exists(folder.path() / "drive.csv"));
}

class ReferenceLogs : public NeedsReferenceData {};

TEST_F(ReferenceLogs, EachShowsItsCollision) {
  const std::filesystem::path logs = reference_dir() / "cases/logs";
  for (const char* name : {"heights_differ.csv", "role_held_twice.csv", "slow_log_on_a_bend.csv"}) {
    const CaseResult result = check_trace(logs / name, logs / "no_collision.yaml").results.at(0);
    EXPECT_THAT(result.outcomes.at(0).verdict.message, HasSubstr("collided")) << name;
  }
}

}  // namespace
}  // namespace roadtest::test
