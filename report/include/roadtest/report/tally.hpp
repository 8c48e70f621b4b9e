#pragma once

#include <cstddef>

#include "roadtest/runner/case.hpp"

namespace roadtest {

/// The number of cases with each status.
struct Tally {
  std::size_t passed = 0;
  std::size_t failed = 0;
  std::size_t errors = 0;

  void add(CaseStatus status) {
    passed += status == CaseStatus::passed ? 1 : 0;
    failed += status == CaseStatus::failed ? 1 : 0;
    errors += status == CaseStatus::error ? 1 : 0;
  }
  std::size_t total() const { return passed + failed + errors; }

  /// The process's exit status: 2 after any bad input, else 1 after any failure, else 0.
  int exit_status() const {
    if (errors > 0) return 2;
    return failed > 0 ? 1 : 0;
  }
};

}  // namespace roadtest
