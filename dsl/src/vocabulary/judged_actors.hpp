#pragma once

#include <string>
#include <vector>

#include "document/node.hpp"
#include "vocabulary/context.hpp"

namespace roadtest::dsl {

/// The actors that an expectation judges, for `Check::judged_actors`. The node must just have been decoded
/// without error, and `first_function` is how many functions the Compiler had before that.
std::vector<std::string> judged_actors(const Node& expectation, std::size_t first_function,
                                       const Context& context);

}  // namespace roadtest::dsl
