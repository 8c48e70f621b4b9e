#pragma once

#include <memory>
#include <string>
#include <vector>

#include "roadtest/runner/scenario.hpp"
#include "vocabulary/form.hpp"

/// The parts of the language. Each has a table in the file of its name.
namespace roadtest::dsl {

std::shared_ptr<const Town> read_map(const Node& node, Context& context);
const Topic& generator_topic();

Form<Place> place();
const Topic& place_topic();

AgentSpec read_agent(const Node& node, Context& context);
const Topic& agent_topic();
/// The agent types that run a program of the user's.
Word<Driver> process_agent();
Word<Driver> python_agent();

/// `extra` are keys that the caller reads itself.
ActorSpec read_actor(const std::string& name, const Node& node, Context& context,
                     const std::vector<Field>& extra = {});
const Topic& actor_topic();

Form<Action> action();
const Topic& action_topic();
Form<LightState> light_state();
/// The map's lights that have this id. Refuses an id that none has.
std::vector<SignalId> lights_called(const Map& map, const std::string& id, const Origin& origin);

Form<Check> expectation();
const Topic& expectation_topic();

Scenario read_scenario(const Node& node, Context& context);
/// Only its checks, and the conditions of its events.
Scenario read_judgement(const Node& node, Context& context);
const Topic& scenario_topic();

inline std::vector<const Topic*> all_topics() {
  return {&scenario_topic(), &actor_topic(),       &place_topic(),    &agent_topic(),
          &action_topic(),   &expectation_topic(), &generator_topic()};
}

}  // namespace roadtest::dsl
