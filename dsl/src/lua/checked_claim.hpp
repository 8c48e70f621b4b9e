#pragma once

#include <memory>
#include <vector>

#include "lua/interpreter.hpp"
#include "roadtest/model/expectation.hpp"

namespace roadtest::dsl {

/// The claim, which evaluates `functions`. Unless it has found a violation, concluding it throws InputError
/// if the whole run shows that one of them meant nothing, as when it names nobody in the log.
std::unique_ptr<Expectation> checked_claim(std::unique_ptr<Expectation> claim,
                                           std::vector<FunctionId> functions);

}  // namespace roadtest::dsl
