#include <algorithm>

#include <fmt/core.h>

#include "roadtest/base/text.hpp"
#include "vocabulary/declarations.hpp"
#include "vocabulary/definitions.hpp"
#include "vocabulary/scalars.hpp"

namespace roadtest::dsl {
namespace {

template <class T>
Keyword<Action> action_keyword(std::string_view name, std::string_view help, const Keys<T>& keys) {
  const auto read = [keys](const Node& node, Context& context) { return Action(keys.read(node, context)); };
  return {name, help, {keys.schema(), read}};
}

template <class T>
Key<T> actor(ActorRequirement requirement = {}) {
  return key("actor", &T::actor, actor_name(requirement), "The actor that the action applies to.").required();
}

Decoder<std::vector<SignalId>> light_id() {
  return {text().schema, [](const Node& node, Context& context) {
            return find_lights(context.town->map(), read_text(node), node.origin);
          }};
}

Keys<LaneChange> lane_change_keys() {
  const auto sides = choice<Side>({{"left", Side::left}, {"right", Side::right}});
  return {
      key("direction", &LaneChange::side, sides, "The side to change to, as the driver sees it.")
          .required()
          .alias("side")
          .alias("to"),
      key("duration", &LaneChange::duration, duration({.min = 0, .max = 60, .above_min = true}),
          "How long the lane change takes."),
  };
}

Keys<Control> control_keys() {
  return {
      key("throttle", &Control::throttle, number(zero_to_one), "The throttle, from 0 to 1."),
      key("brake", &Control::brake, number(zero_to_one), "The brake, from 0 to 1."),
      key("steer", &Control::steer, number({.min = -1, .max = 1}),
          "The steering, from -1 to 1; positive turns right."),
      key("hand_brake", &Control::hand_brake, flag(),
          "Whether the hand brake is on. It acts on the rear wheels."),
      key("reverse", &Control::reverse, flag(), "Whether the vehicle is in reverse gear."),
  };
}

Keyword<Action> spawn() {
  const Field name{.name = "name",
                   .schema = text().schema,
                   .help = "The new actor's name.",
                   .required = true,
                   .aliases = {"actor"}};
  Schema schema = actor_definition().variants.front().schema;
  schema.fields.insert(schema.fields.begin(), name);
  const auto read = [name](const Node& node, Context& context) {
    const Entry* given = find_entry(node, name);
    return Action(Spawn{read_actor(given != nullptr ? given->value.text : "", node, context, {name})});
  };
  return {"spawn", "Adds a new actor to the world.", {std::move(schema), read}};
}

Keyword<Action> destroy() {
  const Keys<Destroy> keys{key("actor", &Destroy::actor, actor_name(), "The actor to remove.").required()};
  const auto read = [keys](const Node& node, Context& context) {
    return Action(node.is(Node::Kind::scalar) ? Destroy{read_actor_name(node, context)}
                                              : keys.read(node, context));
  };
  return {"destroy", "Removes an actor from the world.", {either(actor_name().schema, keys.schema()), read}};
}

const Vocabulary<Action>& actions() {
  static const Vocabulary<Action> table{
      {"action", "What an event does. An action that cannot be carried out fails the case.",
       SchemaDefinition::Kind::keyed},
      {
          action_keyword<WalkTo>(
              "walk", "Moves a walker in a straight line to a place, ignoring all rules.",
              {
                  actor<WalkTo>({.kind = ActorKind::walker}),
                  key("to", &WalkTo::to, place(), "Where the walker stops.").required(),
                  key("speed", &WalkTo::speed, speed(), "The walking speed.").by_default("1.47 m/s"),
              }),
          action_keyword<SetSpeed>(
              "set_speed", "Sets an agent's target speed. A vehicle with no agent is held at that speed.",
              {
                  actor<SetSpeed>(),
                  key("speed", &SetSpeed::speed, speed(), "The new target speed.").required().alias("to"),
                  key("rate", &SetSpeed::rate, quantity(Dimension::acceleration, positive),
                      "How fast the target speed changes, starting from the actor's present speed.")
                      .by_default("at once"),
              }),
          action_keyword<SetDestination>(
              "set_destination", "Gives an agent a new goal.",
              {
                  actor<SetDestination>({.with_agent = true}),
                  key("to", &SetDestination::to, place(), "The new goal.").required(),
              }),
          action_keyword(
              "change_lane",
              "Moves a vehicle to the adjacent lane. The vehicle then continues to its goal, or roams.",
              Keys<ChangeLane>{actor<ChangeLane>({.kind = ActorKind::vehicle, .with_agent = true})}.with(
                  &ChangeLane::change, lane_change_keys())),
          action_keyword("set_control", "Sets a vehicle's pedals and steering, overriding its agent.",
                         Keys<SetControl>{
                             actor<SetControl>({.kind = ActorKind::vehicle}),
                             key("duration", &SetControl::duration, duration(positive),
                                 "How long the override lasts, after which the agent drives again.")
                                 .by_default("for ever"),
                         }
                             .with(&SetControl::control, control_keys())),
          action_keyword<SetLight>(
              "set_light", "Stops a traffic light's cycle, and holds the light in one state.",
              {
                  key("id", &SetLight::lights, light_id(), "The signal's OpenDRIVE id.").required(),
                  key("state", &SetLight::state, light_state(), "The state that the light shows.").required(),
              }),
          spawn(),
          destroy(),
      }};
  return table;
}

}  // namespace

Decoder<Action> action() {
  return {named("action"), [](const Node& node, Context& context) { return actions().read(node, context); }};
}

const SchemaDefinition& action_definition() { return actions().definition(); }

Decoder<LightState> light_state() {
  return choice_of({LightState::red, LightState::yellow, LightState::green, LightState::off});
}

std::vector<SignalId> find_lights(const Map& map, const std::string& id, const Origin& origin) {
  const auto is_light = [](const Signal& signal) {
    return signal.kind == SignalKind::light || signal.kind == SignalKind::pedestrian_light;
  };
  std::vector<SignalId> lights = map.find_signals(id);
  std::erase_if(lights, [&](SignalId signal) { return !is_light(map.signal(signal)); });
  if (!lights.empty()) return lights;
  std::vector<std::string> known;
  for (const Signal& signal : map.signals()) {
    if (is_light(signal)) known.push_back(signal.id);
  }
  origin.refuse(fmt::format("there is no light \"{:.60}\"; the map has {}", id,
                            known.empty() ? "none" : listed(known, "and")));
}

}  // namespace roadtest::dsl
