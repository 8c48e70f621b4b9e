#pragma once

#include <vector>

#include "roadtest/runner/evaluator.hpp"
#include "vocabulary/decoder.hpp"

namespace roadtest::dsl {

/// The keywords `always`, `never`, `eventually` and `hook`, which evaluate Lua, and `fails`.
std::vector<Keyword<Check>> lua_expectations();

}  // namespace roadtest::dsl
