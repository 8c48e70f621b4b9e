#pragma once

#include <algorithm>

#include "roadtest/fuzz/scenario_fuzzer.hpp"

/// How the scenario fuzzer classifies a case's result.
namespace roadtest::fuzz {

inline bool is_failure(const Outcome& outcome) {
  return !outcome.verdict.passed && !outcome.verdict.untested;
}

inline bool same_expectation(const Outcome& a, const Outcome& b) {
  return a.kind == b.kind && a.source == b.source;
}

inline SampleKind kind_of(const CaseResult& result) {
  if (result.error) return SampleKind::invalid;
  if (result.status() == CaseStatus::passed) return SampleKind::passed;
  // A scenario event has an outcome only if it did not fire.
  const bool hazard_happened = std::ranges::count(result.outcomes, "event", &Outcome::kind) == 0;
  return hazard_happened && std::ranges::any_of(result.outcomes, is_failure) ? SampleKind::failed
                                                                             : SampleKind::untested;
}

/// The outcome in `result` that fails the same expectation as `like`, or null.
inline const Outcome* failure_in(const CaseResult& result, const Outcome& like) {
  if (kind_of(result) != SampleKind::failed) return nullptr;
  const auto found = std::ranges::find_if(result.outcomes, [&](const Outcome& outcome) {
    return is_failure(outcome) && same_expectation(outcome, like);
  });
  return found == result.outcomes.end() ? nullptr : &*found;
}

}  // namespace roadtest::fuzz
