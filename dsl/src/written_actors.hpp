#pragma once

#include <span>
#include <string>
#include <vector>

#include "document/node.hpp"

namespace roadtest::dsl {

/// An actor's mapping in a scenario's tree.
struct WrittenActor {
  std::string name;
  Node* mapping = nullptr;
  Node* event = nullptr;  ///< The event that spawns the actor; null for one under `actors`.
};

/// The actors under `actors`, and then those that events spawn.
std::vector<WrittenActor> actors_in(Node& scenario);
std::vector<std::string> actor_names_in(const Node& scenario);

/// The actions of an event, under either of that key's names.
std::span<Node> actions_of(Node& event);

}  // namespace roadtest::dsl
