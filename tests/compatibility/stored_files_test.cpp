// What users stored with a release must open, whole, in every later one. Each folder beside this file holds
// what that release wrote for its crossing.yaml. Never write those files again.

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "roadtest/base/files.hpp"
#include "roadtest/trace/hash.hpp"
#include "roadtest/trace/trace.hpp"
#include "support/command.hpp"
#include "support/files.hpp"

namespace roadtest::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;

class StoredFiles : public testing::TestWithParam<const char*> {
 protected:
  static std::string file(const char* name) {
    return source_dir() / "tests/compatibility" / GetParam() / name;
  }
  static json case_in(const char* shard) { return json::parse(read_file(file(shard), 10'000))["cases"][0]; }

  /// The command must fail its one case at the collision that the second shard reports.
  static void expect_the_collision(std::vector<std::string> command) {
    command.insert(command.end(), {"--json", "-"});
    const Ran ran = roadtest(command);
    ASSERT_EQ(ran.status, 1) << ran.err;
    const json found = json::parse(ran.out)["cases"][0]["expectations"][0];
    EXPECT_EQ(found["tick"], case_in("shard-2.json")["expectations"][0]["tick"]);
    EXPECT_THAT(found["message"].get<std::string>(), HasSubstr("ego collided with walker \"child\""));
  }
};

TEST_P(StoredFiles, TheTraceHasEveryFrameOfItsRun) {
  const auto reader = open_trace(file("crossing.trace"));
  TraceHash hash;
  while (const Frame* frame = reader->next()) hash.add(*frame);
  EXPECT_EQ(json(hash.text()), case_in("shard-2.json")["trace_hash"]);
  EXPECT_EQ(json(reader->header().title), case_in("shard-2.json")["name"]);
}

TEST_P(StoredFiles, TheTraceIsJudged) {
  expect_the_collision({"trace", "check", file("crossing.trace"), "--expect", file("crossing.yaml")});
}

TEST_P(StoredFiles, TheCsvTraceIsJudged) {
  expect_the_collision({"trace", "check", file("crossing.csv"), "--expect", file("finding.yaml")});
}

TEST_P(StoredFiles, TheFindingStillFails) { expect_the_collision({"run", file("finding.yaml")}); }

TEST_P(StoredFiles, TheShardsMergeWithNothingLost) {
  const Ran ran = roadtest({"merge", file("shard-1.json"), file("shard-2.json"), "--json", "-"});
  ASSERT_EQ(ran.status, 1) << ran.err;
  const json stored = json::array({case_in("shard-1.json"), case_in("shard-2.json")}).flatten();
  const json merged = json::parse(ran.out)["cases"].flatten();
  for (const auto& [path, value] : stored.items())
    EXPECT_EQ(merged.value(path, json("missing")), value) << path;
}

INSTANTIATE_TEST_SUITE_P(Release, StoredFiles, testing::Values("v0.1.0"));

}  // namespace
}  // namespace roadtest::test
