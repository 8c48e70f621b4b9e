#pragma once

#include <string>

#include "document/node.hpp"

namespace roadtest::dsl {

/// Applies the keys of a file that `extends` the scenario. A key replaces the old value, and null removes it.
/// But `params`, `traffic`, `budgets`, `actors` and each actor change key by key, and a mapping under
/// `events` or `expect` changes the items at those positions, from 1.
///
/// An agent with no `type` changes key by key too. An agent with a `type` replaces the old agent, but keeps
/// its `to`, `via` and `speed`.
void apply_patch(Node& scenario, const Node& patch);

/// Builds the mapping `{key: value}`.
Node mapping_of(const std::string& key, Node value);

}  // namespace roadtest::dsl
