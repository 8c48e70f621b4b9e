#pragma once

#include <string>

#include "document/node.hpp"

namespace roadtest::dsl {

/// Changes a scenario as a file that `extends` it does. A key replaces the scenario's, and null removes it.
/// But `params`, `traffic`, `budgets`, `actors` and each actor change key by key, and a mapping under
/// `events` or `expect` changes the items at those positions, from 1.
///
/// An agent with no `type` changes key by key too. One with a `type` replaces the old one, but keeps its
/// `to`, `via` and `speed`.
void apply_patch(Node& scenario, const Node& patch);

/// `{key: value}`.
Node mapping_of(const std::string& key, Node value);

}  // namespace roadtest::dsl
