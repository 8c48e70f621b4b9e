#include <gmock/gmock.h>

#include "support/command.hpp"
#include "support/files.hpp"

namespace roadtest::test {
namespace {

using testing::HasSubstr;

TEST(AgentOutput, IsNeverAWorkflowCommand) {
  const TempDir folder;
  const std::string shouts = "echo ::error::forged >&2; echo '##[error]forged' >&2\n";
  const std::string drives = R"(while read -r line; do echo '{"throttle": 0, "brake": 0, "steer": 0}'; done)";
  const std::string scenario = folder.write("a.yaml", R"(
map: town
duration: 1 s
actors: {ego: {at: {spawn_point: 1}, agent: autopilot}}
expect: [no_collision: ego]
)");
  const auto expect_harmless = [&](const std::string& script, const std::string& actor,
                                   std::vector<std::string> command) {
    const std::string file = folder.write("driver.sh", script);
    command.insert(command.end(), {"--agent", actor + "{type: process, command: [sh, '" + file + "']}"});
    testing::internal::CaptureStderr();
    const Ran ran = roadtest(command);
    const std::string log = "\n" + testing::internal::GetCapturedStderr() + ran.out + ran.err;
    EXPECT_THAT(log, HasSubstr("| ::error::forged"));
    EXPECT_THAT(log, testing::Not(testing::AnyOf(HasSubstr("\n::"), HasSubstr("##["))));
  };
  expect_harmless(shouts + drives, "ego=", {"run", scenario});
  expect_harmless(shouts, "ego=", {"run", scenario});
  expect_harmless(shouts, "", {"benchmark", "corl2017", "town", "--filter", "*/straight/1"});
}

}  // namespace
}  // namespace roadtest::test
