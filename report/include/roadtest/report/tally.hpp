#pragma once

#include <cstddef>

#include "roadtest/report/explain.hpp"

namespace roadtest {

/// The number of cases with each status.
struct Tally {
  std::size_t passed = 0;
  std::size_t failed = 0;
  std::size_t errors = 0;
  std::size_t skipped = 0;
  std::size_t not_exercised = 0;  ///< Counts expectations, not cases.

  void add(const CaseResult& result) {
    const CaseStatus status = result.status();
    passed += status == CaseStatus::passed ? 1 : 0;
    failed += status == CaseStatus::failed ? 1 : 0;
    errors += status == CaseStatus::error ? 1 : 0;
    skipped += status == CaseStatus::skipped ? 1 : 0;
    for (const Outcome& outcome : result.outcomes) not_exercised += is_not_exercised(outcome) ? 1 : 0;
  }
  std::size_t total() const { return passed + failed + errors + skipped; }

  /// The process's exit status: 2 after any bad input, else 1 after any failure, else 0.
  int exit_status() const {
    if (errors > 0) return 2;
    return failed > 0 ? 1 : 0;
  }
};

}  // namespace roadtest
