#pragma once

#include <string>
#include <vector>

#include "document/node.hpp"
#include "vocabulary/context.hpp"

namespace roadtest::dsl {

/// The actors that an expectation judges, for `Check::judged_actors`. The node must have decoded without
/// error.
std::vector<std::string> judged_actors(const Node& expectation, const Context& context);

}  // namespace roadtest::dsl
