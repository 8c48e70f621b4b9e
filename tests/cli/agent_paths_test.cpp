#include <fmt/core.h>
#include <gmock/gmock.h>

#include "roadtest/dsl/cluster.hpp"
#include "roadtest/dsl/load.hpp"
#include "support/command.hpp"
#include "support/files.hpp"

namespace roadtest::test {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

/// Has a `driver.sh` in each of three folders, of which `home` is the present one. Each fails its case by
/// answering with its folder's name.
class AgentPaths : public testing::Test {
 protected:
  AgentPaths() {
    for (const std::string name : {"home", "suite", "other"})
      folder.write(name + "/driver.sh", "read -r line; echo driver of " + name);
    fs::current_path(folder.path() / "home");
  }
  void TearDown() override { fs::current_path(before); }

  std::string scenario(const std::string& agent, const std::string& more = "") const {
    return folder.write("suite/drive.yaml", fmt::format(R"(
map: {{street: {{}}}}
duration: 1 s
actors: {{ego: {{at: {{road: 1, lane: -1, s: 10}}, agent: {}}}}}
expect: [no_collision: ego]
{}
)",
                                                        agent, more));
  }

  std::string extending(const std::string& changes) const {
    return folder.write("other/child.yaml", "extends: ../suite/drive.yaml\n" + changes);
  }

  static std::string output_of(const std::vector<std::string>& command) {
    const Ran ran = roadtest(command);
    return ran.out + ran.err;
  }

  const std::string driver = "{type: process, command: [sh, driver.sh]}";
  const fs::path before = fs::current_path();
  TempDir folder;
};

TEST_F(AgentPaths, AnOptionMeansThePresentFolder) {
  EXPECT_THAT(output_of({"run", scenario("autopilot"), "--agent", "ego=" + driver}),
              HasSubstr("driver of home"));
  EXPECT_THAT(output_of({"run", scenario("{type: process, command: [true], folder: .}"), "--agent",
                         "ego={command: [sh, driver.sh]}"}),
              HasSubstr("driver of home"));
  folder.write("suite/agent.py", "");
  EXPECT_THAT(
      output_of({"run", scenario("autopilot"), "--agent", "ego={type: python, entry: 'agent.py:Agent'}"}),
      HasSubstr("there is no file agent.py"));
}

TEST_F(AgentPaths, AFileMeansItsOwnFolderAlsoUnderExtends) {
  EXPECT_THAT(output_of({"run", scenario(driver), "--allow-exec"}), HasSubstr("driver of suite"));
  EXPECT_THAT(output_of({"run", extending("actors: {ego: {agent: {timeout: 20 s}}}"), "--allow-exec"}),
              HasSubstr("driver of suite"));
  EXPECT_THAT(output_of({"run", extending("actors: {ego: {agent: " + driver + "}}"), "--allow-exec"}),
              HasSubstr("driver of other"));
}

TEST_F(AgentPaths, AParameterMeansTheFolderOfWhoeverSetIt) {
  const std::string file = scenario("{type: process, command: [sh, $script]}", "params: {script: driver.sh}");
  EXPECT_THAT(output_of({"run", file, "--allow-exec"}), HasSubstr("driver of suite"));
  EXPECT_THAT(output_of({"run", file, "--allow-exec", "--set", "script=driver.sh"}),
              HasSubstr("driver of home"));
  EXPECT_THAT(output_of({"run", extending("params: {script: driver.sh}"), "--allow-exec"}),
              HasSubstr("driver of other"));
}

TEST_F(AgentPaths, AParameterNeverFallsBackOnTheSuitesFile) {
  folder.write("suite/only_here.sh", "echo driver of suite");
  const std::string file = scenario("{type: process, command: [sh, $script]}", "params: {script: driver.sh}");
  const Ran ran = roadtest({"run", file, "--allow-exec", "--set", "script=only_here.sh"});
  EXPECT_EQ(ran.status, 2);
  EXPECT_THAT(ran.out + ran.err, HasSubstr("there is no file only_here.sh"));
}

TEST_F(AgentPaths, AFileNeedsConsentToChooseTheFolder) {
  const std::string file =
      scenario("{type: process, command: $words, folder: ../other}", "params: {words: x}");
  const std::string words = "words=[[sh, -c, 'sh driver.sh']]";
  EXPECT_THAT(output_of({"run", file, "--set", words}), HasSubstr("pass --allow-exec"));
  EXPECT_THAT(output_of({"run", file, "--set", words, "--allow-exec"}), HasSubstr("driver of other"));
}

TEST_F(AgentPaths, ASavedScenarioRunsTheSameProgram) {
  roadtest({"benchmark", "corl2017", "town", "--filter", "*/straight/1", "--agent", driver, "--save",
            "../episodes"});
  EXPECT_THAT(output_of({"run", "../episodes", "--allow-exec"}), HasSubstr("driver of home"));

  roadtest({"run", scenario("autopilot"), "--trace", "."});
  roadtest(
      {"trace", "scenario", "drive.trace", "--hero", "ego", "--agent", driver, "-o", "../other/again.yaml"});
  EXPECT_THAT(output_of({"run", "../other/again.yaml", "--allow-exec"}), HasSubstr("driver of home"));
}

TEST_F(AgentPaths, AFindingRunsTheSameProgram) {
  const auto finding = [&](const std::string& out, std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), {"fuzz", "scenario", "--runs", "2", "--allow-exec", "--out", out});
    const std::string search = output_of(arguments);
    EXPECT_TRUE(fs::exists(out)) << search;
    fs::current_path(folder.path());
    std::string output = output_of({"run", "home/" + out, "--allow-exec"});
    fs::current_path("home");
    return output;
  };
  const std::string range = "duration: $span\nparams: {span: {min: 1 s, max: 2 s}";
  scenario("autopilot");
  EXPECT_THAT(finding("a", {extending(range + "}"), "--agent", "ego=" + driver}),
              HasSubstr("driver of home"));
  scenario(driver);
  EXPECT_THAT(finding("b", {extending(range + "}")}), HasSubstr("driver of suite"));
  scenario("{type: process, command: [sh, $script]}");
  EXPECT_THAT(finding("c", {extending(range + ", script: driver.sh}")}), HasSubstr("driver of other"));
  scenario("$pilot");
  EXPECT_THAT(finding("d", {extending(range + ", pilot: " + driver + "}")}), HasSubstr("driver of other"));
  scenario("{type: process, command: $words}");
  EXPECT_THAT(finding("e", {extending(range + ", words: x}"), "--set", "words=[[sh, driver.sh]]"}),
              HasSubstr("driver of home"));
  scenario("autopilot",
           "events: [{when: true, action: {spawn: {name: van, at: {road: 1, lane: 1, s: 90}}}}]");
  EXPECT_THAT(finding("f", {extending(range + "}"), "--agent", "van=" + driver}),
              HasSubstr("driver of home"));
}

TEST_F(AgentPaths, AFindingReadsTheRecordingThatAParameterNames) {
  folder.write("home/log.csv", "time,actor,x,y\n0,van,12,1.75\n2,van,12,1.75\n");
  const std::string file = scenario("autopilot", "replay: {file: $log}\nparams: {log: missing.csv}");
  roadtest({"fuzz", "scenario", file, "--runs", "1", "--set", "log=log.csv", "--out", "../other/findings"});
  EXPECT_THAT(output_of({"run", "../other/findings"}), HasSubstr("collided with"));
}

TEST_F(AgentPaths, RequireMeansTheFolderOfTheExpressionAlsoInAFinding) {
  folder.write("suite/limits.lua", "return {time = 9}");
  folder.write("other/limits.lua", "return {time = 0.5}");
  const std::string claim = "time > require('limits').time";
  scenario("autopilot");
  const std::string child = extending("expect: [never: " + claim + "]");
  EXPECT_EQ(roadtest({"run", child}).status, 1);
  roadtest({"fuzz", "scenario", child, "--runs", "1"});
  EXPECT_EQ(roadtest({"run", "findings"}).status, 1);
  scenario("autopilot", "end_when: " + claim);
  EXPECT_THAT(output_of({"run", child}), HasSubstr("modules must be in one folder"));
}

TEST_F(AgentPaths, ARerunCommandWithAnAbsoluteFileNamesTheAgentsFolder) {
  EXPECT_THAT(output_of({"run", scenario("autopilot"), "--agent", "ego=" + driver}),
              HasSubstr("folder: " + fs::current_path().string()));
  EXPECT_THAT(output_of({"run", "../suite/drive.yaml", "--agent", "ego=" + driver}),
              Not(HasSubstr("folder: ")));
}

TEST_F(AgentPaths, TheFuzzerNeedsConsentForEachChoiceOfProgram) {
  const std::string file = scenario("$pilot", "params: {pilot: [autopilot, " + driver + "]}");
  EXPECT_THAT(output_of({"fuzz", "scenario", file, "--runs", "8"}),
              AllOf(HasSubstr("pass --allow-exec"), Not(HasSubstr("driver of"))));
}

TEST_F(AgentPaths, AWorkerGetsTheFolderOfTheOption) {
  /// Runs a bundle on copies of its inputs, as a worker with no access to the originals does.
  struct Worker : Cluster {
    TempDir disk;
    void run(const JobBundle& bundle, const std::function<void(CaseResult)>& on_result) override {
      JobBundle copy = bundle;
      for (auto& [named, found] : copy.inputs) {
        const fs::path original = fs::absolute(found.empty() ? "." : found).lexically_normal();
        found = disk.path() / original.relative_path();
        fs::create_directories(found.parent_path());
        fs::copy(original, found, fs::copy_options::recursive | fs::copy_options::skip_existing);
      }
      fs::current_path(disk.path());
      TownCache towns;
      std::ranges::for_each(run_bundle(copy, towns, {}), on_result);
    }
  } worker;
  TownCache towns;
  const LoadOptions options{.agents = {"ego=" + driver}};
  const std::vector<Case> cases = load_cases(scenario("autopilot"), towns, options);
  std::string message;
  run_on_cluster(worker, cases, describe_cases(cases, options), towns,
                 [&](const CaseResult& result) { message = result.outcomes.at(0).verdict.message; });
  EXPECT_THAT(message, HasSubstr("driver of home"));
}

/// What release 0.1.0 saved for `fuzz scenario --agent`: the paths start in the scenario's folder.
constexpr std::string_view released_finding =
    R"(# agent: at tick 0 (0.00 s), the program that drives ego answered `x`
extends: ../suite/drive.yaml
actors: {{ego: {{agent: {{type: process, command: {}}}}}}}
params: {{script: driver.sh}}
)";

TEST_F(AgentPaths, AFindingOfTheFirstReleaseRunsTheSameProgram) {
  scenario("autopilot", "params: {script: driver.sh}");
  const auto run = [&](const std::string& name, const std::string& text) {
    return output_of({"run", folder.write("other/" + name, text), "--allow-exec"});
  };
  const std::string text = fmt::format(released_finding, "[sh, driver.sh]");
  EXPECT_THAT(run("drive.agent.yaml", text), HasSubstr("driver of suite"));
  EXPECT_THAT(run("renamed.yaml", text), HasSubstr("driver of suite"));
  EXPECT_THAT(run("drive.agent-2.yaml", text + "seed:   2 # edited\n"), HasSubstr("driver of suite"));
  EXPECT_THAT(run("drive.agent.yaml", fmt::format(released_finding, "[sh, $script]")),
              HasSubstr("driver of suite"));
  // It was told 20 km/h, which is 5.555556 m/s.
  EXPECT_THAT(run("drive.agent.yaml", fmt::format(released_finding, "[head, -n, 1]")),
              HasSubstr(R"("target_speed":5.555556)"));

  EXPECT_THAT(run("drive.agent.yaml", text + "finding_format: 2"), HasSubstr("driver of other"));
  EXPECT_THAT(
      run("mine.yaml", "# agent: mine\nextends: ../suite/drive.yaml\nactors:\n  ego:\n    agent: " + driver),
      HasSubstr("driver of other"));
  EXPECT_THAT(run("drive.agent.yaml", text + "finding_format: 3"), HasSubstr("upgrade it"));
}

}  // namespace
}  // namespace roadtest::test
