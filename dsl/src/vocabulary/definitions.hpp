#pragma once

#include <memory>
#include <string>
#include <vector>

#include "roadtest/runner/scenario.hpp"
#include "vocabulary/decoder.hpp"
#include "vocabulary/scalars.hpp"

/// The decoders and schema definitions of the language's parts. Each part has its own source file in this
/// folder.
namespace roadtest::dsl {

std::shared_ptr<const Town> read_map(const Node& node, Context& context);
const SchemaDefinition& generator_definition();
const SchemaDefinition& site_definition();

Decoder<Place> place();
Decoder<Side> side();
/// Decodes a share of a width, such as `25 %` or 0.25.
Decoder<double> share(Interval interval);
/// Throws InputError if the mapping has two of these keys, which stand for each other.
void refuse_more_than_one(const Node& mapping, std::initializer_list<std::string_view> keys);
const SchemaDefinition& place_definition();

AgentSpec read_agent(const Node& node, Context& context);
const SchemaDefinition& agent_definition();
/// The agent types that run the user's own code.
Keyword<Driver> process_agent();
Keyword<Driver> python_agent();

/// Decodes an actor's mapping. `extra` lists further keys to accept, which the caller decodes.
ActorSpec read_actor(const std::string& name, const Node& node, Context& context,
                     const std::vector<Field>& extra = {});
/// Decodes the keys of an OpenSCENARIO entity, which has its blueprint and is placed by its storyboard.
void read_entity_keys(const Node& node, Context& context, ActorSpec& actor);
const SchemaDefinition& actor_definition();

Decoder<Colour> colour();
const SchemaDefinition& sensor_definition();
Decoder<Weather> weather();
Decoder<SetWeather> weather_change();
const SchemaDefinition& weather_definition();

Decoder<Action> action();
const SchemaDefinition& action_definition();
Decoder<LightState> light_state();
/// The map's lights that have this OpenDRIVE id. Throws InputError at `origin` if there are none.
std::vector<SignalId> find_lights(const Map& map, const std::string& id, const Origin& origin);

Decoder<Check> expectation();
const SchemaDefinition& expectation_definition();

Scenario read_scenario(const Node& node, Context& context);
/// Decodes only what judging a trace needs: the scenario's expectations, and its events without their
/// actions.
Scenario read_expectations(const Node& node, Context& context);
const SchemaDefinition& scenario_definition();

inline std::vector<const SchemaDefinition*> all_definitions() {
  return {&scenario_definition(), &actor_definition(),       &place_definition(),     &agent_definition(),
          &action_definition(),   &expectation_definition(), &generator_definition(), &site_definition(),
          &sensor_definition(),   &weather_definition()};
}

}  // namespace roadtest::dsl
