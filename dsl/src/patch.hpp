#pragma once

#include <string>

#include "document/node.hpp"

namespace roadtest::dsl {

/// Applies the keys of a file that `extends` the scenario. A key replaces the old value, and null removes it.
/// But `params`, `traffic`, `budgets`, `actors` and each actor change key by key, and a mapping under
/// `events` or `expect` changes the items at those positions, from 1.
///
/// A key replaces the old value under any of its names.
///
/// An agent with no `type` changes key by key too. An agent with a `type` replaces the old agent, but keeps
/// its `to`, `via`, `sensing` and `speed`. With no `speed` to keep, it gets the old agent under `replaces`.
/// `sensing` changes key by key in either case.
///
/// An actor's `sensors` and each sensor change key by key; a new `type` drops the keys that it does not have.
/// A `weather` with no `preset` changes the old one's fields.
///
/// `actors` also changes an actor that an event spawns. If it changes the agent, that event is not optional.
void apply_patch(Node& scenario, const Node& patch);

/// An agent's `sensing`, changed key by key. Null if `changes` is.
Node merged_sensing(Node old, const Node& changes);

/// An agent or a sensor as a mapping: a type's name alone stands for `{type: NAME}`.
Node typed_mapping(const Node& node);

/// The `type` in an agent's or a sensor's mapping, in lower case. Empty if it has none.
std::string type_in(const Node& mapping);

/// The value of an agent's `speed`, under any of that key's names; null if it has none.
const Node* stated_speed_of(const Node& agent);

/// Whether the agent states a speed, or has a key that decides it.
bool chooses_its_speed(const Node& agent);

/// The same change to an agent, except that it keeps only a speed that the old agent states.
Node without_implied_speed(const Node& change);

/// Builds the mapping `{key: value}`.
Node mapping_of(const std::string& key, Node value);

}  // namespace roadtest::dsl
