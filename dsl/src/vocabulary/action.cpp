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

Decoder<double> acceleration() { return quantity(Dimension::acceleration, positive); }

bool has_agent(const std::string& name, const Context& context) {
  const auto found = context.actors.find(name);
  return found != context.actors.end() && found->second.has_agent;
}

Keys<LateralProfile> lateral_profile_keys() {
  const auto shapes = choice<TransitionShape>({{"sinusoidal", TransitionShape::sinusoidal},
                                               {"linear", TransitionShape::linear},
                                               {"cubic", TransitionShape::cubic}});
  return {
      key("duration", &LateralProfile::duration, duration({.min = 0, .max = 60, .above_min = true}),
          "How long the lane change takes."),
      key("lateral_speed", &LateralProfile::lateral_speed, speed(positive),
          "For a scripted vehicle, in place of `duration`: the peak of its speed across the lane."),
      key("distance", &LateralProfile::distance, metres({.min = 1}),
          "For a scripted vehicle, in place of `duration`: the length of the lane change along the lane."),
      key("shape", &LateralProfile::shape, shapes,
          "For a scripted vehicle: the curve of its offset. `sinusoidal` is a half cosine."),
  };
}

Keyword<Action> change_lane() {
  const Keys<ChangeLane> keys =
      Keys<ChangeLane>{
          actor<ChangeLane>({.kind = ActorKind::vehicle}),
          key("direction", &ChangeLane::side, side(), "The side to change to, as the driver sees it.")
              .required()
              .alias("side")
              .alias("to"),
      }
          .with(&ChangeLane::profile, lateral_profile_keys());
  const auto read = [keys](const Node& node, Context& context) {
    ChangeLane change = keys.read(node, context);
    refuse_more_than_one(node, {"duration", "lateral_speed", "distance"});
    for (const char* name : {"lateral_speed", "distance", "shape"}) {
      if (const Node* given = node.find(name); given != nullptr && has_agent(change.actor, context))
        given->refuse(fmt::format("{} has an agent, whose lane change takes only a duration", change.actor));
    }
    return Action(std::move(change));
  };
  return {"change_lane",
          "Moves a vehicle to the adjacent lane. An agent then continues to its goal, or roams.",
          {keys.schema(), read}};
}

/// The keys that `follow` and `meet` share.
template <class T>
Keys<T> pace_keys() {
  return {
      key("speed", &T::speed, speed(positive), "The actor's speed.")
          .by_default("its present speed, or 1.47 m/s for a walker at rest"),
      key("acceleration", &T::acceleration, acceleration(), "The rate at which the actor gets to that speed.")
          .by_default("at once"),
  };
}

Keyword<Action> follow() {
  const Keys<FollowPath> keys =
      Keys<FollowPath>{
          actor<FollowPath>({.movable = true, .scripted = true}),
          key("path", &FollowPath::path, list_of(place()),
              "The places to pass, in order. A place's `yaw` is the heading there.")
              .required(),
      }
          .with(pace_keys<FollowPath>());
  const auto read = [keys](const Node& node, Context& context) {
    FollowPath action = keys.read(node, context);
    if (action.path.empty()) node.find("path")->refuse("a path needs at least one place");
    return Action(std::move(action));
  };
  return {"follow",
          "Moves a scripted actor on a smooth path through some places. A walker stops at the last, and a "
          "vehicle goes on.",
          {keys.schema(), read}};
}

Keyword<Action> meet() {
  const Keys<Meet> keys =
      Keys<Meet>{
          actor<Meet>({.movable = true, .scripted = true}),
          key("with", &Meet::with, actor_name({.movable = true}), "The actor to collide with.").required(),
          key("at", &Meet::at, place(), "Where the two paths cross, to within 2 m.").required(),
          key("impact", &Meet::impact, share(zero_to_one),
              "Where the actor's centre is at the impact, as a share of the width of `with`, from the side "
              "that the actor comes from.")
              .by_default("50 %"),
      }
          .with(pace_keys<Meet>());
  const auto read = [keys](const Node& node, Context& context) {
    Meet action = keys.read(node, context);
    if (action.with == action.actor) node.find("with")->refuse(action.actor + " cannot meet itself");
    return Action(std::move(action));
  };
  return {"meet",
          "Sends a scripted actor through a place, timed to collide there with another actor that holds its "
          "speed.",
          {keys.schema(), read}};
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

Keyword<Action> set_weather() {
  const auto read = [](const Node& node, Context& context) {
    return Action(weather_change().read(node, context));
  };
  return {
      "set_weather",
      "Changes the [weather](#weather) at once. With no `preset`, it changes only the fields that it names.",
      {weather_change().schema, read}};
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
                  key("acceleration", &WalkTo::acceleration, acceleration(),
                      "The rate at which the walker sets off and stops.")
                      .by_default("at once"),
              }),
          action_keyword<SetSpeed>(
              "set_speed", "Sets a scripted actor's speed, or an agent's target speed.",
              {
                  actor<SetSpeed>({.movable = true}),
                  key("speed", &SetSpeed::speed, speed(), "The new target speed.").required().alias("to"),
                  key("rate", &SetSpeed::rate, acceleration(),
                      "How fast the target speed changes, starting from the actor's present speed.")
                      .by_default("at once"),
              }),
          action_keyword<SetDestination>(
              "set_destination", "Gives an agent a new goal.",
              {
                  actor<SetDestination>({.with_agent = true}),
                  key("to", &SetDestination::to, place(), "The new goal.").required(),
              }),
          change_lane(),
          follow(),
          meet(),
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
          set_weather(),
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
