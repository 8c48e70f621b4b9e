#pragma once

#include <string>
#include <vector>

#include <gmock/gmock.h>

#include "roadtest/dsl/load.hpp"
#include "roadtest/report/text.hpp"
#include "roadtest/runner/suite.hpp"

namespace roadtest::test {

/// Runs each case of `text`, as if `file` held it. An invalid file gives one result, with the error.
inline std::vector<CaseResult> run_all(const std::string& text,
                                       const std::filesystem::path& file = "case.yaml",
                                       const LoadOptions& options = {}) {
  TownCache towns;
  std::vector<CaseResult> results;
  try {
    for (const Case& test : parse_cases(text, file, towns, options)) results.push_back(run_case(test));
  } catch (const InputError& error) {
    results.push_back({.error = error.diagnostic()});
  }
  return results;
}

inline CaseResult run_one(const std::string& text, const std::filesystem::path& file = "case.yaml") {
  return run_all(text, file).at(0);
}

/// The error message of the first case in `text`; empty if the input is valid.
inline std::string refusal(const std::string& text, const std::filesystem::path& file = "case.yaml") {
  const CaseResult result = run_one(text, file);
  return result.error ? to_string(*result.error) : "";
}

/// The kinds of the expectations that failed, each followed by a space; or the message for bad input.
inline std::string failures(const CaseResult& result) {
  std::string kinds = result.error ? to_string(*result.error) : "";
  for (const Outcome& outcome : result.outcomes) kinds += outcome.verdict.passed ? "" : outcome.kind + " ";
  return kinds;
}

inline testing::AssertionResult passes(const std::string& text,
                                       const std::filesystem::path& file = "case.yaml") {
  const CaseResult result = run_one(text, file);
  if (result.status() == CaseStatus::passed) return testing::AssertionSuccess();
  return testing::AssertionFailure() << explain(result);
}

}  // namespace roadtest::test
