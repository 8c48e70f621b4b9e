#include <algorithm>

#include <fmt/core.h>

#include "roadtest/base/text.hpp"
#include "vocabulary/declarations.hpp"
#include "vocabulary/definitions.hpp"
#include "vocabulary/scalars.hpp"

namespace roadtest::dsl {
namespace {

template <class T>
Keyword<Action> verb(std::string name, std::string help, const Keys<T>& keys) {
  const auto read = [keys](const Node& node, Context& context) { return Action(keys.read(node, context)); };
  return {std::move(name), std::move(help), {keys.schema(), read}};
}

template <class T>
Key<T> actor(ActorRequirement requirement = {}) {
  return key("actor", &T::actor, actor_name(requirement), "Who does it.").required();
}

Decoder<std::vector<SignalId>> light_id() {
  return {text().schema, [](const Node& node, Context& context) {
            return lights_called(context.town->map(), read_text(node), node.origin);
          }};
}

Keys<LaneChange> lane_change_keys() {
  const auto sides = choice<Side>({{"left", Side::left}, {"right", Side::right}});
  return {
      key("direction", &LaneChange::side, sides, "As the driver sees it.")
          .required()
          .or_called("side")
          .or_called("to"),
      key("duration", &LaneChange::duration, duration({.min = 0, .max = 60, .above_min = true}),
          "At its present speed."),
  };
}

Keys<Control> control_keys() {
  return {
      key("throttle", &Control::throttle, number(zero_to_one), "From 0 to 1."),
      key("brake", &Control::brake, number(zero_to_one), "From 0 to 1."),
      key("steer", &Control::steer, number({.min = -1, .max = 1}), "From -1 to 1; positive turns right."),
      key("hand_brake", &Control::hand_brake, flag(), "On the rear wheels."),
      key("reverse", &Control::reverse, flag(), "The throttle then drives it backward."),
  };
}

Keyword<Action> spawn() {
  const Field name{.name = "name",
                   .schema = text().schema,
                   .help = "The new actor's.",
                   .required = true,
                   .aliases = {"actor"}};
  Schema schema = actor_definition().variants.front().schema;
  schema.fields.insert(schema.fields.begin(), name);
  const auto read = [name](const Node& node, Context& context) {
    const Entry* given = find_entry(node, name);
    return Action(Spawn{read_actor(given != nullptr ? given->value.text : "", node, context, {name})});
  };
  return {"spawn", "Brings in a new actor.", {std::move(schema), read}};
}

Keyword<Action> destroy() {
  const Keys<Destroy> keys{key("actor", &Destroy::actor, actor_name(), "Who goes.").required()};
  const auto read = [keys](const Node& node, Context& context) {
    return Action(node.is(Node::Kind::scalar) ? Destroy{read_actor_name(node, context)}
                                              : keys.read(node, context));
  };
  return {
      "destroy", "Takes an actor out of the world.", {either({actor_name().schema, keys.schema()}), read}};
}

const Vocabulary<Action>& actions() {
  static const Vocabulary<Action> table{
      {"action", "What an event does. One that cannot be carried out fails the case.",
       SchemaDefinition::Kind::keyed},
      {
          verb<WalkTo>("walk", "Takes a walker straight to a place, ignoring all rules.",
                       {
                           actor<WalkTo>({.kind = ActorKind::walker}),
                           key("to", &WalkTo::to, place(), "Where it stops.").required(),
                           key("speed", &WalkTo::speed, speed(), "Its pace.").by_default("1.47 m/s"),
                       }),
          verb<SetSpeed>(
              "set_speed", "Sets an agent's target speed. A vehicle with no agent is held at that speed.",
              {
                  actor<SetSpeed>(),
                  key("speed", &SetSpeed::speed, speed(), "The new target.").required().or_called("to"),
                  key("rate", &SetSpeed::rate, quantity(Dimension::acceleration, positive),
                      "How fast the target moves there from the present speed.")
                      .by_default("at once"),
              }),
          verb<SetDestination>("set_destination", "Gives an agent a new goal.",
                               {
                                   actor<SetDestination>({.with_agent = true}),
                                   key("to", &SetDestination::to, place(), "The goal.").required(),
                               }),
          verb("change_lane", "Moves a vehicle to the next lane; it then goes on to its goal, or roams.",
               Keys<ChangeLane>{actor<ChangeLane>({.kind = ActorKind::vehicle, .with_agent = true})}.with(
                   &ChangeLane::change, lane_change_keys())),
          verb(
              "set_control", "Takes the pedals and the wheel from a vehicle's agent.",
              Keys<SetControl>{
                  actor<SetControl>({.kind = ActorKind::vehicle}),
                  key("duration", &SetControl::duration, duration(positive), "Until the agent has them back.")
                      .by_default("for ever"),
              }
                  .with(&SetControl::control, control_keys())),
          verb<SetLight>(
              "set_light", "Takes a light out of its cycle, and holds it.",
              {
                  key("id", &SetLight::lights, light_id(), "The signal's OpenDRIVE id.").required(),
                  key("state", &SetLight::state, light_state(), "What it shows.").required(),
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

std::vector<SignalId> lights_called(const Map& map, const std::string& id, const Origin& origin) {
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
