#pragma once

#include <iosfwd>
#include <span>

#include "roadtest/report/suite_info.hpp"
#include "roadtest/runner/case.hpp"

namespace roadtest {

/// Writes JUnit XML, with a <testsuite> for each scenario file and a <testcase> for each case. `results`
/// holds the cases of each of `suites` in turn, or one shard of one suite.
void write_junit(std::ostream& out, std::span<const CaseResult> results,
                 std::span<const SuiteInfo> suites = {});

}  // namespace roadtest
