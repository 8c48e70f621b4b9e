#pragma once

#include <algorithm>
#include <filesystem>
#include <iostream>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <gtest/gtest.h>

#include "roadtest/roadtest.hpp"

/// Runs scenario files in your own GoogleTest program.
namespace roadtest::gtest {

namespace detail {

inline constexpr const char* nothing_tested = "nothing was tested: every case is skipped";

inline bool all_skipped(const std::vector<Case>& cases) {
  return std::ranges::none_of(cases, [](const Case& test) { return test.info.skip_reason.empty(); });
}

/// Prints what a passing test would hide, and records it as a property for GoogleTest's XML and JSON.
inline void note(const char* property, const std::string& text) {
  if (text.empty()) return;
  std::cout << for_log(text) << '\n';
  testing::Test::RecordProperty(property, text);
}

}  // namespace detail

/// `EXPECT_TRUE(roadtest::gtest::passes("scenarios/cut_in.yaml"))` runs each case of a file or a folder.
/// Skipped cases, and expectations that were not exercised, are printed. It fails if every case is skipped.
/// Maps are looked for in ROADTEST_MAP_PATH.
inline testing::AssertionResult passes(const std::filesystem::path& path, const LoadOptions& options = {}) {
  TownCache towns;
  const std::vector<Case> cases = load_suite({&path, 1}, towns, options);
  std::string failures = detail::all_skipped(cases) ? detail::nothing_tested : "";
  std::string skipped;
  std::string not_exercised;
  run_suite(cases, {}, [&](const CaseResult& result) {
    const auto add = [&](std::string& list, const std::string& text) {
      if (!text.empty()) list += "\n" + result.info.name + "\n" + text;
    };
    add(result.status() == CaseStatus::skipped ? skipped : failures, explain(result));
    add(not_exercised, explain_not_exercised(result));
  });
  detail::note("skipped_cases", skipped);
  detail::note("not_exercised", not_exercised);
  return failures.empty() ? testing::AssertionSuccess() : testing::AssertionFailure() << failures;
}

/// Makes a test of each case of a file or a folder. Call it before RUN_ALL_TESTS, or to initialise a global.
/// A skipped case is a skipped test, unless every case is skipped: then each fails. Returns the number of
/// tests.
inline std::size_t add_tests(const char* suite, const std::filesystem::path& path,
                             const LoadOptions& options = {}) {
  class CaseTest : public testing::Test {
   public:
    CaseTest(Case test, std::shared_ptr<TownCache> towns, bool all_skipped)
        : test_(std::move(test)), towns_(std::move(towns)), all_skipped_(all_skipped) {}

    void TestBody() override {
      const CaseResult result = run_case(test_);
      if (result.status() == CaseStatus::skipped && !all_skipped_) GTEST_SKIP() << result.info.skip_reason;
      detail::note("not_exercised", explain_not_exercised(result));
      if (result.status() != CaseStatus::passed)
        ADD_FAILURE_AT(test_.info.file.c_str(), 1) << explain(result) << "\n"
                                                   << (all_skipped_ ? detail::nothing_tested : "");
    }

   private:
    Case test_;
    std::shared_ptr<TownCache> towns_;
    bool all_skipped_;
  };

  const auto towns = std::make_shared<TownCache>();
  const std::vector<Case> cases = load_suite({&path, 1}, *towns, options);
  const bool all_skipped = detail::all_skipped(cases);
  for (const Case& test : cases) {
    // Replace the characters that are special in --gtest_filter, or in the test list that CTest reads.
    std::string name = test.info.name;
    for (char& letter : name)
      letter = std::string_view(" \t\n:-*?#;").find(letter) == std::string_view::npos ? letter : '_';
    testing::RegisterTest(suite, name.c_str(), nullptr, nullptr, test.info.file.c_str(), 1,
                          [=] { return new CaseTest(test, towns, all_skipped); });
  }
  return cases.size();
}

}  // namespace roadtest::gtest
