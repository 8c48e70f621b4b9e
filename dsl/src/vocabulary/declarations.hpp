#pragma once

#include <optional>
#include <string>

#include "roadtest/world/blueprint.hpp"
#include "vocabulary/decoder.hpp"

/// The names of a scenario's actors. They are known before anything is decoded, so that a key can refer to
/// an actor that comes later in the file.
namespace roadtest::dsl {

/// Adds those under `actors`, and those that events spawn, to the context, and the events' names. Refuses a
/// name that is taken.
void declare_names(const Node& scenario, Context& context);

/// What must be true of the actor that a key names.
struct ActorRequirement {
  std::optional<ActorKind> kind{};
  bool all = false;         ///< Whether `all` will do.
  bool with_agent = false;  ///< Whether a vehicle needs an agent.
};

std::string read_actor_name(const Node& node, const Context& context, ActorRequirement requirement = {});
Decoder<std::string> actor_name(ActorRequirement requirement = {});

/// Whether the name is of the kind that background traffic gets.
inline bool is_traffic(std::string_view name) { return name.starts_with("traffic."); }

/// Whether an actor of this name can be in the Frames.
bool may_appear(std::string_view name, const Context& context);

/// The blueprint of an actor's mapping.
const Blueprint& blueprint_of(const Node& actor);

}  // namespace roadtest::dsl
