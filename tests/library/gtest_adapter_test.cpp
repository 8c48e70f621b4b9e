#include <gmock/gmock.h>

#include "roadtest/gtest.hpp"
#include "support/files.hpp"

namespace roadtest::test {
namespace {

using testing::HasSubstr;

const LoadOptions other_agent{.agents = {"ego=behavior"}};

/// The value of a property that the present test has recorded.
std::string recorded(std::string_view key) {
  const testing::TestResult& result = *testing::UnitTest::GetInstance()->current_test_info()->result();
  for (int i = 0; i < result.test_property_count(); ++i) {
    if (result.GetTestProperty(i).key() == key) return result.GetTestProperty(i).value();
  }
  return {};
}

TEST(GoogleTestAdapter, NamesSkippedCasesAndUnexercisedRules) {
  const TempDir folder;
  folder.write("empty.yaml", "map: town\nduration: 1 s\nexpect: [always: time < 2]");
  folder.write("short.yaml",
               "map: town\nduration: 1 s\nactors: {ego: {at: {spawn_point: 0}, agent: basic}}\n"
               "expect: [obeys_lights: ego]");
  EXPECT_TRUE(gtest::passes(folder.path(), other_agent));
  EXPECT_THAT(recorded("skipped_cases"), HasSubstr("empty\nskipped: "));
  EXPECT_THAT(recorded("not_exercised"), HasSubstr("short\nobeys_lights not exercised"));
}

}  // namespace
}  // namespace roadtest::test
