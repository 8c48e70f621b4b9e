#pragma once

#include <algorithm>
#include <array>
#include <string_view>

#include "roadtest/fuzz/scenario_fuzzer.hpp"

/// How the scenario fuzzer classifies a case's result.
namespace roadtest::fuzz {

/// True for a scenario event that did not fire or could not be carried out. Other events have no outcome.
inline bool is_missed_event(const Outcome& outcome) { return outcome.kind == "event"; }

/// True if the expectation can fail because something did not happen, which a missed event may explain.
inline bool awaits_something(const Outcome& outcome) {
  constexpr std::array<std::string_view, 10> kinds{"arrives", "crosses",       "eventually", "fails",
                                                   "hook",    "matches_trace", "route",      "scores",
                                                   "stops",   "walker_events"};
  return std::ranges::count(kinds, outcome.kind) > 0;
}

/// True if `outcome`, one of `result`'s, shows a fault. A missed event excuses only an expectation that was
/// still awaiting something when the event was missed.
inline bool is_failure(const Outcome& outcome, const CaseResult& result) {
  if (outcome.verdict.passed || outcome.verdict.untested) return false;
  const auto was_missed_by_then = [&](const Outcome& other) {
    return is_missed_event(other) && other.verdict.moment->tick <= outcome.verdict.moment->tick;
  };
  return !awaits_something(outcome) || std::ranges::none_of(result.outcomes, was_missed_by_then);
}

inline bool same_expectation(const Outcome& a, const Outcome& b) {
  return a.kind == b.kind && a.source == b.source;
}

inline SampleKind kind_of(const CaseResult& result) {
  if (result.error) return SampleKind::invalid;
  if (result.status() == CaseStatus::passed) return SampleKind::passed;
  const auto fails = [&](const Outcome& outcome) { return is_failure(outcome, result); };
  return std::ranges::any_of(result.outcomes, fails) ? SampleKind::failed : SampleKind::untested;
}

/// The outcome in `result` that fails the same expectation as `like`, or null.
inline const Outcome* failure_in(const CaseResult& result, const Outcome& like) {
  const auto found = std::ranges::find_if(result.outcomes, [&](const Outcome& outcome) {
    return is_failure(outcome, result) && same_expectation(outcome, like);
  });
  return found == result.outcomes.end() ? nullptr : &*found;
}

}  // namespace roadtest::fuzz
