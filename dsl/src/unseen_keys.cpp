#include "unseen_keys.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "patch.hpp"
#include "written_actors.hpp"

namespace roadtest::dsl {
namespace {

/// What agents can perceive. Whatever a parameter decides is taken to be perceived.
struct Perception {
  bool runs_program = false;
  bool reads_sensors = false;
  bool sees_weather = false;
};

bool may_be_of_type(const Node& node, std::string_view wanted) {
  const std::string type = type_in(typed_mapping(node));
  return type == wanted || type.starts_with('$');
}

Perception perception_of(const Node& actor) {
  const Node* agent = actor.find("agent");
  // A Python agent may spawn sensors of its own.
  if (actor.text.starts_with('$') || (agent != nullptr && may_be_of_type(*agent, "python")))
    return {true, true, true};
  if (agent == nullptr || !may_be_of_type(*agent, "process")) return {};
  const Node* sensors = actor.find("sensors");
  if (sensors == nullptr) return {.runs_program = true};
  const auto is_rgb = [](const Entry& sensor) { return may_be_of_type(sensor.value, "rgb"); };
  return {true, true, sensors->text.starts_with('$') || std::ranges::any_of(sensors->entries, is_rgb)};
}

/// Removes the keys that no agent perceives, and returns what the agents perceive together.
Perception erase_unseen_keys(Node& tree) {
  Perception all;
  const std::vector<WrittenActor> actors = actors_in(tree);
  for (const WrittenActor& actor : actors) {
    const Perception own = perception_of(*actor.mapping);
    all = {all.runs_program || own.runs_program, all.reads_sensors || own.reads_sensors,
           all.sees_weather || own.sees_weather};
    if (!own.reads_sensors) actor.mapping->erase("sensors");
  }
  if (all.sees_weather) return all;
  for (const WrittenActor& actor : actors) {
    actor.mapping->erase("colour");
    actor.mapping->erase("color");
  }
  if (Node* events = tree.find("events")) {
    for (Node& event : items_of(*events)) {
      for (Node& action : actions_of(event)) action.erase("set_weather");
    }
  }
  tree.erase("weather");
  if (!all.reads_sensors) tree.erase("scenery");
  return all;
}

bool mentions_appearance(const Node& node) {
  const auto is_of_appearance = [](const Entry& entry) {
    const std::string& key = entry.key;
    return key == "weather" || key == "set_weather" || key == "scenery" || key == "sensors" ||
           key == "colour" || key == "color" || mentions_appearance(entry.value);
  };
  return std::ranges::any_of(node.entries, is_of_appearance) ||
         std::ranges::any_of(node.items, mentions_appearance);
}

}  // namespace

void warn_of_unseen_keys(const ScenarioDocument& document) {
  const auto& warn = document.options->on_warning;
  if (!warn || !mentions_appearance(document.tree)) return;
  Node seen = document.tree;
  const Perception agents = erase_unseen_keys(seen);
  const char* cause =
      agents.runs_program
          ? "an agent reads only its own actor's sensors, and only an rgb camera sees weather and colours"
          : "built-in agents read no sensors";
  bool has_warned = false;
  for (const ParameterSpec& parameter : document.parameters) {
    const bool is_varied = parameter.range || parameter.values.size() > 1;
    const auto is_used_in = [&](const Node& tree) {
      return uses_parameter(tree, document.lua_file.get(), parameter.name);
    };
    if (!is_varied || !is_used_in(document.tree) || is_used_in(seen)) continue;
    warn({parameter.values.front().origin.position(),
          fmt::format(
              "no agent can sense what the parameter {} changes, so its values test the same thing: {}",
              parameter.name, cause)});
    has_warned = true;
  }
  const Node* weather = document.tree.find("weather");
  if (weather == nullptr || has_warned || !agents.runs_program || agents.sees_weather) return;
  warn({weather->origin.position(),
        "no agent has an rgb camera, so this weather tests nothing: it changes no other sensor, and not the "
        "grip, which \"friction\" does"});
}

}  // namespace roadtest::dsl
