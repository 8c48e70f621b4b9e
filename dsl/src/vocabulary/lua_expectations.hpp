#pragma once

#include <vector>

#include "roadtest/runner/evaluator.hpp"
#include "vocabulary/decoder.hpp"

namespace roadtest::dsl {

/// The expectations that are made of Lua, or of another expectation.
std::vector<Keyword<Check>> lua_expectations();

}  // namespace roadtest::dsl
