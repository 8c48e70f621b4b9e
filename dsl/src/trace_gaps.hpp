#pragma once

#include <span>

#include "roadtest/runner/check.hpp"
#include "roadtest/trace/trace.hpp"

namespace roadtest::dsl {

/// Makes a check throw InputError, instead of passing, if a gap in the log could hide a violation. The gaps
/// must outlive the check.
void guard_against_gaps(Check& check, std::span<const LogGap> gaps);

}  // namespace roadtest::dsl
