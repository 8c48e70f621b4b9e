#include "patch.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include <fmt/core.h>

#include "agent_paths.hpp"
#include "roadtest/base/text.hpp"
#include "vocabulary/definitions.hpp"
#include "vocabulary/sensor.hpp"
#include "written_actors.hpp"

namespace roadtest::dsl {
namespace {

using Merge = void (*)(Node& old, const Entry& change);

void replace(Node& old, const Entry& change) { old = change.value; }

void merge_keys(Node& mapping, const Node& changes, Merge merge) {
  if (!mapping.is(Node::Kind::mapping) || !changes.is(Node::Kind::mapping)) {
    mapping = changes;
    return;
  }
  for (const Entry& change : changes.entries) {
    if (change.value.is(Node::Kind::null)) {
      mapping.erase(change.key);
    } else if (Node* old = mapping.find(change.key)) {
      merge(*old, change);
    } else {
      mapping.entries.push_back(change);
    }
  }
}

void merge_deeply(Node& old, const Entry& change) { merge_keys(old, change.value, merge_deeply); }

/// Renames the mapping's keys for which `changes` uses another name, as `color` for `colour`.
void match_names(Node& mapping, const Node& changes, const SchemaDefinition& definition) {
  for (const Field& variant : definition.variants) {
    for (const Field& field : variant.schema.fields) {
      const Entry* old = find_entry(mapping, field);
      const Entry* change = find_entry(changes, field);
      if (old != nullptr && change != nullptr && mapping.find(change->key) == nullptr)
        std::ranges::find(mapping.entries, old->key, &Entry::key)->key = change->key;
    }
  }
}

/// True for `colour: #c81e1e`, which YAML reads as a null and a comment.
bool is_unquoted_colour(const Entry& entry) {
  if ((entry.key != "colour" && entry.key != "color") || !entry.value.is(Node::Kind::null)) return false;
  const std::string line = entry.origin.position().line_text;
  const std::size_t colon = line.find(':', line.find(entry.key));
  return colon != std::string::npos && trimmed(std::string_view(line).substr(colon + 1)).starts_with('#');
}

/// The keys of an agent that decide its speed.
Node speed_keys_of(Node agent) {
  constexpr std::array<std::string_view, 10> keys{
      "type",     "speed",          "target_speed",        "max_speed",           "style",
      "behavior", "speed_lim_dist", "follow_speed_limits", "ignore_speed_limits", "replaces"};
  std::erase_if(agent.entries, [&](const Entry& entry) { return std::ranges::count(keys, entry.key) == 0; });
  return agent;
}

/// True if the speed limit may overrule the old agent's stated speed. Changes with a `replaces` of their own
/// cannot take the old agent's rule, so they take its cap.
bool speed_is_only_a_cap(const Node& old, const Node& changes) {
  if (old.find("follow_speed_limits") != nullptr) return true;
  const std::string type = type_in(old);
  return changes.find("replaces") == nullptr &&
         (type == "autopilot" || type == "behavior" || type.starts_with('$'));
}

/// What an agent with a new type starts from. The speed of the old one may depend on parameters, so it is
/// worked out only when a case is decoded.
Node inheritance_of(const Node& old, const Node& changes) {
  Node kept = typed_mapping(old);
  std::erase_if(kept.entries, [](const Entry& entry) {
    return entry.key != "to" && entry.key != "via" && entry.key != "sensing";
  });
  kept.origin = changes.origin;
  const Node* speed = speed_is_only_a_cap(old, changes) ? nullptr : stated_speed_of(old);
  const bool needs_speed = stated_speed_of(changes) == nullptr;
  if (needs_speed && speed != nullptr) kept.set("speed", *speed);
  const bool has_type = old.is(Node::Kind::scalar) || old.find("type") != nullptr;
  const bool may_hide_a_goal = old.text.starts_with('$') || old.find("replaces") != nullptr;
  if (has_type && (may_hide_a_goal || (needs_speed && speed == nullptr)))
    kept.set("replaces", speed_keys_of(old));
  return kept;
}

void merge_agent(Node& agent, const Node& given) {
  const Node changes = typed_mapping(given);
  agent = changes.find("type") != nullptr ? inheritance_of(agent, changes) : typed_mapping(agent);
  if (program_of(changes) != nullptr) agent.erase("folder");  // The old folder belongs to the old program.
  match_names(agent, changes, agent_definition());
  merge_keys(agent, changes, [](Node& old, const Entry& change) {
    change.key == "sensing" ? merge_deeply(old, change) : replace(old, change);
  });
  // The null stays, or the agent would take the sensing of the one under `replaces`.
  const Node* sensing = changes.find("sensing");
  if (sensing != nullptr && sensing->is(Node::Kind::null) && agent.find("replaces") != nullptr)
    agent.set("sensing", *sensing);
}

/// Gives an actor that had no agent its first, which takes the actor's starting speed.
void add_first_agent(Node& actor) {
  Node& agent = *actor.find("agent");
  if (agent.text.starts_with('$'))
    return;  // A parameter may hold a whole agent, to which no key can be added.
  const Node given = std::exchange(agent, {.kind = Node::Kind::mapping, .origin = agent.origin});
  const Node* speed = actor.find("speed");
  if (speed != nullptr && stated_speed_of(given) == nullptr) {
    Node scripted = mapping_of("type", scalar("constant_velocity", speed->origin));
    scripted.set("speed", *speed);
    agent.set("replaces", std::move(scripted));
  }
  merge_keys(agent, typed_mapping(given), replace);
}

void merge_sensor(Node& sensor, const Entry& change) {
  if (sensor.text.starts_with('$') || change.value.text.starts_with('$')) return replace(sensor, change);
  const Node changes = typed_mapping(change.value);
  const std::string type = type_in(changes);
  sensor = typed_mapping(sensor);
  std::erase_if(sensor.entries, [&](const Entry& old) { return sensor_type_lacks(type, old.key); });
  match_names(sensor, changes, sensor_definition());
  merge_keys(sensor, changes, replace);
}

void merge_weather(Node& weather, const Entry& change) {
  if (!change.value.is(Node::Kind::mapping) || change.value.find("preset") != nullptr)
    return replace(weather, change);
  if (weather.is(Node::Kind::scalar)) weather = mapping_of("preset", weather);
  merge_keys(weather, change.value, replace);
}

void merge_actor(Node& actor, const Entry& change) {
  const bool had_agent = actor.find("agent") != nullptr;
  match_names(actor, change.value, actor_definition());
  merge_keys(actor, change.value, [](Node& old, const Entry& inner) {
    if (inner.key == "sensors") return merge_keys(old, inner.value, merge_sensor);
    inner.key == "agent" ? merge_agent(old, inner.value) : replace(old, inner);
  });
  // This null removes nothing. It stays, so that decoding refuses it.
  std::ranges::copy_if(change.value.entries, std::back_inserter(actor.entries), is_unquoted_colour);
  if (!had_agent && actor.find("agent") != nullptr) add_first_agent(actor);
}

/// Moves each of the patch's actors that has no place of its own into the action that spawns it.
void merge_spawned_actors(Node& scenario, const Node& changes) {
  for (const WrittenActor& actor : actors_in(scenario)) {
    const auto change = std::ranges::find(changes.entries, actor.name, &Entry::key);
    if (actor.event == nullptr || change == changes.entries.end()) continue;
    if (!change->value.is(Node::Kind::mapping) || change->value.find("at") != nullptr) continue;
    // If an actor of this name has a place already, both stay, and decoding reports the clash.
    const Node* declared = scenario.find("actors")->find(actor.name);
    if (declared != nullptr && declared->find("at") != nullptr) continue;
    merge_actor(*actor.mapping, *change);
    scenario.find("actors")->erase(actor.name);
    // The case must not pass without the new agent having driven.
    if (Node* optional = actor.event->find("optional");
        optional != nullptr && change->value.find("agent") != nullptr)
      *optional = scalar("false", optional->origin);
  }
}

void merge_items(Node& list, const Node& changes) {
  const std::span<const Node> old = items_of(list);
  std::vector<Node> items(old.begin(), old.end());
  for (const Entry& change : changes.entries) {
    const double position = parse_number(change.key).value_or(0);
    if (position < 1 || position > static_cast<double>(items.size()) || position != std::floor(position)) {
      change.origin.refuse(fmt::format("there is no item {}: the list has {}", change.key, items.size()));
    }
    items[static_cast<std::size_t>(position) - 1] = change.value;
  }
  std::erase_if(items, [](const Node& item) { return item.is(Node::Kind::null); });
  list = {.kind = Node::Kind::list, .origin = list.origin, .items = std::move(items)};
}

void merge_top_key(Node& old, const Entry& change) {
  const std::string& key = change.key;
  const bool by_position = !change.value.entries.empty() && parse_number(change.value.entries.front().key);
  if (key == "actors") {
    merge_keys(old, change.value, merge_actor);
  } else if (key == "weather") {
    merge_weather(old, change);
  } else if (key == "params" || key == "traffic" || key == "budgets" || key == "measure") {
    merge_keys(old, change.value, replace);
  } else if ((key == "events" || key == "expect" || key == "valid_if" || key == "constraints") &&
             by_position) {
    merge_items(old, change.value);
  } else {
    replace(old, change);
  }
}

}  // namespace

void apply_patch(Node& scenario, const Node& patch) {
  merge_keys(scenario, patch, merge_top_key);
  if (const Node* actors = patch.find("actors")) merge_spawned_actors(scenario, *actors);
}

Node merged_sensing(Node old, const Node& changes) {
  merge_keys(old, changes, merge_deeply);
  return old;
}

Node typed_mapping(const Node& node) { return node.is(Node::Kind::scalar) ? mapping_of("type", node) : node; }

std::string type_in(const Node& mapping) {
  const Node* type = mapping.find("type");
  return type != nullptr ? lower_case(trimmed(type->text)) : "";
}

const Node* stated_speed_of(const Node& agent) {
  for (const char* key : {"speed", "target_speed", "max_speed"}) {
    if (const Node* speed = agent.find(key)) return speed;
  }
  return nullptr;
}

bool chooses_its_speed(const Node& agent) {
  constexpr std::array presets{"style", "behavior", "follow_speed_limits"};
  return stated_speed_of(agent) != nullptr ||
         std::ranges::any_of(presets, [&](const char* key) { return agent.find(key) != nullptr; });
}

Node without_implied_speed(const Node& change) {
  Node mapping = typed_mapping(change);
  if (mapping.find("type") != nullptr) mapping.set("replaces", {.origin = change.origin});
  return mapping;
}

Node mapping_of(const std::string& key, Node value) {
  Node mapping{.kind = Node::Kind::mapping, .origin = value.origin};
  mapping.set(key, std::move(value));
  return mapping;
}

}  // namespace roadtest::dsl
