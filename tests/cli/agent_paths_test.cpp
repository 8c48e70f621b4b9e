#include <fmt/core.h>
#include <gmock/gmock.h>

#include "support/command.hpp"
#include "support/files.hpp"

namespace roadtest::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

/// Has a `driver.sh` in each of three folders, of which `home` is the present one. Each fails its case by
/// answering with its folder's name.
class AgentPaths : public testing::Test {
 protected:
  AgentPaths() {
    for (const std::string name : {"home", "suite", "other"})
      folder.write(name + "/driver.sh", "read -r line; echo driver of " + name);
    fs::current_path(folder.path() / "home");
  }
  ~AgentPaths() override { fs::current_path(before); }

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

TEST_F(AgentPaths, AFileNeedsConsentToChooseTheFolder) {
  const std::string file =
      scenario("{type: process, command: $words, folder: ../other}", "params: {words: x}");
  EXPECT_THAT(output_of({"run", file, "--set", "words=[[sh, driver.sh]]"}), HasSubstr("pass --allow-exec"));
  EXPECT_THAT(output_of({"run", file, "--set", "words=[[sh, driver.sh]]", "--allow-exec"}),
              HasSubstr("driver of other"));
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
    return output_of({"run", out, "--allow-exec"});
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
}

}  // namespace
}  // namespace roadtest::test
