// Runs reference scenarios written from the language's specification. Each file's first line states its
// verdict.

#include <fstream>

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "support/command.hpp"
#include "support/files.hpp"

namespace roadtest::test {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;
using testing::ElementsAre;
using testing::HasSubstr;

Ran run(const fs::path& file) {
  return roadtest({"run", file, "--map-path", reference_dir() / "maps/carla", "--json", "-"});
}

std::set<std::string> failed_kinds(const json& results) {
  std::set<std::string> kinds;
  for (const json& test : results["cases"]) {
    for (const json& expectation : test["expectations"]) {
      if (expectation["status"] == "failed") kinds.insert(expectation["kind"].get<std::string>());
    }
  }
  return kinds;
}

void expect_its_verdict(const fs::path& file) {
  std::string comment;
  std::string verdict;
  std::string detail;
  std::string word;
  std::ifstream(file) >> comment >> verdict >> detail >> word;
  const Ran ran = run(file);
  SCOPED_TRACE(file.string() + "\n" + ran.err);
  if (verdict == "passed") {
    EXPECT_EQ(ran.status, 0);
  } else if (verdict == "failed") {
    EXPECT_EQ(ran.status, 1);
    EXPECT_THAT(failed_kinds(json::parse(ran.out)), ElementsAre(detail));
  } else {
    EXPECT_EQ(ran.status, 2);
    EXPECT_THAT(ran.err, HasSubstr(file.string() + ":" + detail + ":"));
    EXPECT_THAT(ran.err, HasSubstr(word));
  }
}

class ReferenceAcceptance : public NeedsReferenceData, public testing::WithParamInterface<const char*> {};

TEST_P(ReferenceAcceptance, EachFileGetsItsVerdict) {
  const fs::path folder = reference_dir() / "acceptance" / GetParam();
  ASSERT_FALSE(fs::is_empty(folder));
  for (const auto& entry : fs::directory_iterator(folder)) expect_its_verdict(entry.path());
}

INSTANTIATE_TEST_SUITE_P(Folder, ReferenceAcceptance, testing::Values("core", "agents", "walkers", "fuzz"),
                         [](const auto& folder) { return folder.param; });

using ReferenceYamlAndLua = NeedsReferenceData;

TEST_F(ReferenceYamlAndLua, YamlAndLuaHaveOneTraceHash) {
  const auto hashes = [](const char* file) {
    const json results = json::parse(run(reference_dir() / "acceptance/agents" / file).out);
    std::vector<std::string> all;
    for (const json& test : results["cases"]) all.push_back(test["trace_hash"]);
    return all;
  };
  const auto yaml = hashes("autopilot_spares_the_child.yaml");
  EXPECT_FALSE(yaml.empty());
  EXPECT_EQ(yaml, hashes("autopilot_spares_the_child.lua"));
}

}  // namespace
}  // namespace roadtest::test
