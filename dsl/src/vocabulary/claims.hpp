#pragma once

#include <vector>

#include "roadtest/runner/evaluator.hpp"
#include "vocabulary/form.hpp"

namespace roadtest::dsl {

/// The expectations that are made of Lua, or of another expectation.
std::vector<Word<Check>> claim_rows();

}  // namespace roadtest::dsl
