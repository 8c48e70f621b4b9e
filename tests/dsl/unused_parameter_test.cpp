#include "scenarios.hpp"

namespace roadtest::test {
namespace {

std::vector<std::string> load_warnings(const std::string& text, const std::filesystem::path& file) {
  std::vector<std::string> warnings;
  const auto record = [&](const Diagnostic& warning) {
    warnings.push_back(std::to_string(warning.where.line) + ": " + warning.message);
  };
  TownCache towns;
  parse_cases(text, file, towns, {.on_warning = record});
  return warnings;
}

TEST(UnusedParameter, GetsAWarningUnlessAValueOrAnExpressionNamesIt) {
  EXPECT_THAT(load_warnings(R"(
description: Sweeps the gap
params: {gap: [1, 2], length: 3 s, gap_limit: 4}
map: town
duration: $length
expect: [always: time < gap_limit])",
                            "case.yaml"),
              testing::ElementsAre("3: nothing uses the parameter gap"));
}

TEST(UnusedParameter, IsNotUsedByAFieldOfTheSameName) {
  EXPECT_THAT(load_warnings("params: {speed: 1}\nmap: town\nactors: {ego: {at: {spawn_point: 0}}}\n"
                            "expect: [always: ego.speed < 9]",
                            "case.yaml"),
              testing::ElementsAre("1: nothing uses the parameter speed"));
}

TEST(UnusedParameter, GetsAWarningUnlessAFunctionNamesIt) {
  EXPECT_THAT(load_warnings("return {map = 'town', params = {gap = 1, limit = 2}, "
                            "expect = {{always = function() return time < limit end}}}",
                            "case.lua"),
              testing::ElementsAre(testing::EndsWith("nothing uses the parameter gap")));
}

}  // namespace
}  // namespace roadtest::test
