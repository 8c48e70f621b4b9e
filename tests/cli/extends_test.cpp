#include <gmock/gmock.h>

#include "support/command.hpp"
#include "support/files.hpp"

namespace roadtest::test {
namespace {

using testing::HasSubstr;

Ran run_extending(const std::string& name, const std::string& text) {
  const TempDir folder;
  folder.write(name, text);
  const std::string file =
      folder.write("suite/a.yaml", "extends: ../" + name + "\nmap: town\nexpect: [always: time < 99]");
  return roadtest({"run", file, "--html", "-"});
}

TEST(Extends, QuotesNothingFromAFileThatIsNotAScenario) {
  const std::vector<std::pair<std::string, std::string>> files{
      {"private.env", "TOKEN=hunter2\n"},
      {"private.env", "map=x\nTOKEN=hunter2: [\n"},
      {"secrets.yaml", "name: db\npassword: hunter2\n"},
      {"secrets.yaml", "- hunter2\n"},
      {"secrets.json", R"({"token": "hunter2"})"},
      {"secrets.lua", "token = hunter2 hunter2"},
      {"secrets.lua", "return {hunter2 = 1}"}};
  for (const auto& [name, text] : files) {
    const Ran ran = run_extending(name, text);
    EXPECT_EQ(ran.status, 2) << text;
    EXPECT_THAT(ran.err, testing::AllOf(HasSubstr("a.yaml:1:"), HasSubstr(name + " is not a scenario")));
    EXPECT_EQ((ran.out + ran.err).find("hunter2"), std::string::npos) << text;
  }
}

TEST(NamedFiles, AMapOrATraceThatIsNeitherIsNotQuoted) {
  for (const std::string text :
       {"TOKEN=hunter2\n", "TOKEN=hunter2<3\n", "<settings><token>hunter2</token></settings>"}) {
    for (const std::string key : {"map: private.env", "map: town\nreplay: {file: private.env}"}) {
      const TempDir folder;
      folder.write("private.env", text);
      const Ran ran =
          roadtest({"run", folder.write("a.yaml", key + "\nexpect: [always: time < 99]"), "--html", "-"});
      EXPECT_EQ(ran.status, 2);
      EXPECT_THAT(ran.err, HasSubstr("private.env:"));
      EXPECT_EQ((ran.out + ran.err).find("hunter2"), std::string::npos) << text;
    }
  }
}

TEST(Extends, TakesAPartOfAScenarioAndShowsAMistakeInOne) {
  EXPECT_EQ(run_extending("base.txt", "duration: 1 s").status, 0);
  EXPECT_THAT(run_extending("base.yaml", "map: town\nduraton: 1 s").err,
              HasSubstr("base.yaml:2:1: unknown key"));
  EXPECT_THAT(run_extending("base.yaml", "map: town\nduration: [").err, HasSubstr("not valid YAML"));
  EXPECT_THAT(run_extending("base.lua", "return {map = 'town',,}").err, HasSubstr("not valid Lua"));
}

}  // namespace
}  // namespace roadtest::test
