#pragma once

#include "lua/scope.hpp"

/// Tells from the source where NaN can arise, and where it can do harm.
namespace roadtest::dsl {

/// Whether a pure expression can make NaN, or read it from a variable.
bool can_make_nan(const Scope& scope, const Syntax& expression);

/// Whether a NaN that a hook computes can reach a comparison. One that it only prints cannot.
bool can_compare_nan(const Scope& scope);

}  // namespace roadtest::dsl
