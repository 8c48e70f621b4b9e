#pragma once

#include <iosfwd>
#include <span>

#include "roadtest/runner/case.hpp"

namespace roadtest {

/// Writes JUnit XML, with a <testsuite> for each scenario file and a <testcase> for each case.
void write_junit(std::ostream& out, std::span<const CaseResult> results);

}  // namespace roadtest
