#pragma once

#include <memory>
#include <string>
#include <vector>

#include "roadtest/runner/scenario.hpp"
#include "vocabulary/decoder.hpp"

/// The parts of the language. Each has a table in the file of its name.
namespace roadtest::dsl {

std::shared_ptr<const Town> read_map(const Node& node, Context& context);
const SchemaDefinition& generator_definition();

Decoder<Place> place();
const SchemaDefinition& place_definition();

AgentSpec read_agent(const Node& node, Context& context);
const SchemaDefinition& agent_definition();
/// The agent types that run a program of the user's.
Keyword<Driver> process_agent();
Keyword<Driver> python_agent();

/// `extra` are keys that the caller reads itself.
ActorSpec read_actor(const std::string& name, const Node& node, Context& context,
                     const std::vector<Field>& extra = {});
const SchemaDefinition& actor_definition();

Decoder<Action> action();
const SchemaDefinition& action_definition();
Decoder<LightState> light_state();
/// The map's lights that have this id. Refuses an id that none has.
std::vector<SignalId> lights_called(const Map& map, const std::string& id, const Origin& origin);

Decoder<Check> expectation();
const SchemaDefinition& expectation_definition();

Scenario read_scenario(const Node& node, Context& context);
/// Only its checks, and the conditions of its events.
Scenario read_expectations(const Node& node, Context& context);
const SchemaDefinition& scenario_definition();

inline std::vector<const SchemaDefinition*> all_definitions() {
  return {&scenario_definition(), &actor_definition(),       &place_definition(),    &agent_definition(),
          &action_definition(),   &expectation_definition(), &generator_definition()};
}

}  // namespace roadtest::dsl
