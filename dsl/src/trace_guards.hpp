#pragma once

#include "roadtest/runner/check.hpp"

namespace roadtest::dsl {

/// Makes a check throw InputError, instead of giving a verdict, on a trace that it was not written for: one
/// that lacks an actor which it names, or whose actors are far from the map that it uses.
void guard_against_wrong_trace(Check& check);

}  // namespace roadtest::dsl
