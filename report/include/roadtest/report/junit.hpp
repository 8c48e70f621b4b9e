#pragma once

#include <iosfwd>
#include <span>

#include "roadtest/runner/case.hpp"

namespace roadtest {

/// JUnit XML: a suite for each file, and a test case for each case.
void write_junit(std::ostream& out, std::span<const CaseResult> results);

}  // namespace roadtest
