#include <regex>

#include <gmock/gmock.h>

#include "roadtest/base/files.hpp"
#include "support/command.hpp"
#include "support/files.hpp"

namespace roadtest::test {
namespace {

using testing::HasSubstr;

TEST(Init, WritesASuiteThatPassesAndAWorkflow) {
  const TempDir folder;
  EXPECT_EQ(roadtest({"init", folder.path()}).status, 0);
  EXPECT_THAT(read_file(folder.path() / ".github/workflows/roadtest.yml", 10'000), HasSubstr("roadtest run"));
  const Ran ran = roadtest({"run", folder.path()});
  EXPECT_EQ(ran.status, 0) << ran.out << ran.err;
}

TEST(Init, OverwritesNothing) {
  const TempDir folder;
  const auto mine = folder.write("scenarios/red_light.yaml", "mine");
  std::filesystem::create_symlink("nowhere", folder.path() / "roadtest.schema.json");
  EXPECT_THAT(roadtest({"init", folder.path()}).out, HasSubstr("kept  " + mine.string()));
  EXPECT_EQ(read_file(mine, 10), "mine");
  EXPECT_FALSE(std::filesystem::exists(folder.path() / "roadtest.schema.json"));
}

TEST(Schema, TheReferencePageIsWhatTheTablesSay) {
  EXPECT_TRUE(roadtest({"schema", "--markdown"}).out ==
              read_file(source_dir() / "docs/reference.md", 1'000'000))
      << "Regenerate the page: roadtest schema --markdown > docs/reference.md";
}

/// Expects an example in the help of a command and of all its subcommands. Returns the number of commands
/// checked.
int expect_examples(std::vector<std::string> command) {
  command.emplace_back("--help");
  const std::string help = roadtest(command).out;
  EXPECT_THAT(help, testing::ContainsRegex("Example:\n.*roadtest " + (command.size() > 1 ? command[0] : "")));
  int count = 1;
  const std::string listed = help.substr(std::min(help.find("Subcommands:"), help.size()));
  const std::regex entry("\n  ([a-z0-9]+)  ");
  for (std::sregex_iterator found(listed.begin(), listed.end(), entry), end; found != end; ++found) {
    command.back() = (*found)[1];
    count += expect_examples(command);
  }
  return count;
}

TEST(Help, EveryCommandHasAnExample) { EXPECT_GE(expect_examples({}), 8); }

}  // namespace
}  // namespace roadtest::test
