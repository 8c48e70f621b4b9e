#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <gtest/gtest.h>

#include "roadtest/roadtest.hpp"

/// Runs scenario files in your own GoogleTest program.
namespace roadtest::gtest {

/// `EXPECT_TRUE(roadtest::gtest::passes("scenarios/cut_in.yaml"))` runs each case of a file or a folder.
/// Maps are looked for in ROADTEST_MAP_PATH.
inline testing::AssertionResult passes(const std::filesystem::path& path, const LoadOptions& options = {}) {
  TownCache towns;
  std::string failures;
  run_suite(load_suite({&path, 1}, towns, options), {}, [&](const CaseResult& result) {
    if (result.status() != CaseStatus::passed) failures += "\n" + result.info.name + "\n" + explain(result);
  });
  return failures.empty() ? testing::AssertionSuccess() : testing::AssertionFailure() << failures;
}

/// Makes a test of each case of a file or a folder. Call it before RUN_ALL_TESTS, or to initialise a global.
/// Returns the number of tests.
inline std::size_t add_tests(const char* suite, const std::filesystem::path& path,
                             const LoadOptions& options = {}) {
  class CaseTest : public testing::Test {
   public:
    CaseTest(Case test, std::shared_ptr<TownCache> towns)
        : test_(std::move(test)), towns_(std::move(towns)) {}

    void TestBody() override {
      const CaseResult result = run_case(test_);
      if (result.status() != CaseStatus::passed)
        ADD_FAILURE_AT(test_.info.file.c_str(), 1) << explain(result);
    }

   private:
    Case test_;
    std::shared_ptr<TownCache> towns_;
  };

  const auto towns = std::make_shared<TownCache>();
  const std::vector<Case> cases = load_suite({&path, 1}, *towns, options);
  for (const Case& test : cases) {
    // Replace the characters that are special in --gtest_filter, or in the test list that CTest reads.
    std::string name = test.info.name;
    for (char& letter : name)
      letter = std::string_view(" \t\n:-*?#;").find(letter) == std::string_view::npos ? letter : '_';
    testing::RegisterTest(suite, name.c_str(), nullptr, nullptr, test.info.file.c_str(), 1,
                          [=] { return new CaseTest(test, towns); });
  }
  return cases.size();
}

}  // namespace roadtest::gtest
