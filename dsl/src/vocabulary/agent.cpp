#include <fmt/core.h>

#include "patch.hpp"
#include "roadtest/agents/aeb_agent.hpp"
#include "roadtest/agents/null_driver.hpp"
#include "vocabulary/definitions.hpp"
#include "vocabulary/replaced_agent.hpp"
#include "vocabulary/scalars.hpp"

namespace roadtest::dsl {
namespace {

Keys<PidGains> gain_keys() {
  return {
      key("K_P", &PidGains::k_p, number(any_sign), "The proportional gain.").alias("k_p").by_default(""),
      key("K_I", &PidGains::k_i, number(any_sign), "The integral gain.").alias("k_i").by_default(""),
      key("K_D", &PidGains::k_d, number(any_sign), "The derivative gain.").alias("k_d").by_default(""),
      key("dt", &PidGains::dt, duration(positive), "The time step that the controller assumes."),
  };
}

/// The key for one PID controller's gains. A gain that the mapping leaves out keeps its value.
Key<ControllerOptions> gains(std::string_view name, PidGains ControllerOptions::* member,
                             std::string_view help) {
  const PidGains initial = ControllerOptions{}.*member;
  const Keys<PidGains> keys = gain_keys();
  const auto read = [keys, member](const Node& node, Context& context, ControllerOptions& options) {
    options.*member = keys.read(node, context, options.*member);
  };
  return custom_key<ControllerOptions>(name, keys.schema(), help, read)
      .by_default(fmt::format("{{K_P: {}, K_I: {}, K_D: {}}}", initial.k_p, initial.k_i, initial.k_d));
}

Keys<ControllerOptions> controller_keys() {
  using O = ControllerOptions;
  const auto set_dt = [](O& options, double dt) { options.lateral.dt = options.longitudinal.dt = dt; };
  return {
      key_with<O>("dt", set_dt, duration(positive), "The time step that both PID controllers assume.")
          .by_default("0.05 s"),
      gains("lateral_control_dict", &O::lateral,
            "The steering controller's gains, on the heading error in radians."),
      gains("longitudinal_control_dict", &O::longitudinal,
            "The speed controller's gains, on the speed error in km/h."),
      key("max_throttle", &O::max_throttle, number(zero_to_one),
          "The largest throttle that the agent applies."),
      key("max_steering", &O::max_steering, number(zero_to_one),
          "The largest steering input that the agent applies."),
      key("offset", &O::offset, metres(any_sign),
          "How far to the right of the lane's centre the agent drives."),
  };
}

Keys<LocalPlannerOptions> planner_keys() {
  using O = LocalPlannerOptions;
  return Keys<O>{
      key("follow_speed_limits", &O::follow_speed_limits, flag(),
          "Whether the agent drives at the speed limit, instead of at `speed`."),
      key("sampling_radius", &O::sampling_radius, metres({.min = 0.01, .max = 1000}),
          "The spacing of the waypoints that the agent adds while it roams."),
      key("base_min_distance", &O::base_min_distance, metres(),
          "The distance within which a waypoint counts as reached, at rest."),
      key("distance_ratio", &O::distance_ratio, duration(),
          "The travel time that is added to `base_min_distance`, at the vehicle's speed."),
  }
      .with(&O::controller, controller_keys());
}

/// The keys that CARLA's three agents share, except `speed`.
Keys<BasicAgentOptions> carla_keys() {
  using O = BasicAgentOptions;
  const auto set_brakes = [](O& options, double most) {
    options.emergency_brake = options.planner.controller.max_brake = most;
  };
  return Keys<O>{
      key("ignore_traffic_lights", &O::ignore_traffic_lights, flag(),
          "Whether the agent drives through red lights."),
      key("ignore_stop_signs", &O::ignore_stop_signs, flag(),
          "This option has no effect: CARLA's agents never stop at stop signs."),
      key("ignore_vehicles", &O::ignore_vehicles, flag(),
          "Whether the agent ignores other vehicles, and so does not brake for them."),
      key("use_bbs_detection", &O::use_bbs_detection, flag(),
          "Whether the agent tests bounding boxes against its route everywhere, and not only in junctions."),
      key("sampling_resolution", &O::sampling_resolution, metres({.min = 0.01, .max = 1000}),
          "The spacing of the route's waypoints."),
      key("base_tlight_threshold", &O::base_tlight_threshold, metres(),
          "How far ahead the agent sees a red light, at rest."),
      key("base_vehicle_threshold", &O::base_vehicle_threshold, metres(),
          "How far ahead the agent sees a vehicle, at rest."),
      key("detection_speed_ratio", &O::detection_speed_ratio, duration(),
          "The travel time that is added to both detection distances, at the vehicle's speed."),
      key_with<O>(
          "max_brake", set_brakes, number(zero_to_one),
          "The largest brake input of the speed controller, and the brake input of an emergency stop.")
          .by_default("0.3 and 0.6"),
  }
      .with(&O::planner, planner_keys());
}

Keys<BasicAgentOptions> basic_keys() {
  using O = BasicAgentOptions;
  const auto set_speed = [](O& options, double target) { options.planner.target_speed = target; };
  return Keys<O>{key_with<O>("speed", set_speed, speed(), "The agent's target speed.")
                     .alias("target_speed")
                     .by_default("20 km/h")}
      .with(carla_keys());
}

Keys<BehaviorOptions> behavior_keys() {
  const auto set_style = [](Behavior& behavior, BehaviorStyle style) { behavior = behavior_of(style); };
  const auto styles = choice<BehaviorStyle>({{"cautious", BehaviorStyle::cautious},
                                             {"normal", BehaviorStyle::normal},
                                             {"aggressive", BehaviorStyle::aggressive}});
  const Keys<Behavior> style{
      key_with<Behavior>(
          "style", set_style, styles,
          "A preset for the next seven keys. The defaults shown for them are the normal style's.")
          .alias("behavior")
          .by_default("normal"),
      key("speed", &Behavior::max_speed, speed(), "The agent's top speed. The speed limit still applies.")
          .alias("max_speed")
          .alias("target_speed"),
      key("speed_lim_dist", &Behavior::speed_lim_dist, speed(any_sign),
          "How far below the speed limit the agent drives."),
      key("speed_decrease", &Behavior::speed_decrease, speed(),
          "How much slower the agent drives than a lead vehicle that is too near."),
      key("safety_time", &Behavior::safety_time, duration(),
          "The time to collision below which a lead vehicle is too near."),
      key("min_proximity_threshold", &Behavior::min_proximity_threshold, metres(),
          "The shortest distance that the agent looks ahead."),
      key("braking_distance", &Behavior::braking_distance, metres(),
          "The gap below which the agent makes an emergency stop."),
      key("avoids_tailgaters", &Behavior::avoids_tailgaters, flag(),
          "Whether the agent changes lane when a faster vehicle is close behind."),
  };
  return Keys<BehaviorOptions>{}
      .with(&BehaviorOptions::behavior, style)
      .with(&BehaviorOptions::basic, carla_keys());
}

Keys<ConstantVelocityOptions> constant_velocity_keys() {
  using O = ConstantVelocityOptions;
  return Keys<O>{
      key("restart_time", &O::restart_time, duration(),
          "The time from a collision until the agent holds its speed again.")
          .by_default("never"),
      key("use_basic_behavior", &O::use_basic_behavior, flag(),
          "Whether the agent drives as the basic agent after a collision, instead of coasting."),
  }
      .with(&O::basic, basic_keys());
}

Keys<AutopilotOptions> autopilot_keys() {
  using O = AutopilotOptions;
  return {
      key("speed", &O::speed, speed(), "The agent's top speed. The speed limit still applies.")
          .alias("target_speed")
          .by_default("the limit"),
      key("headway", &O::headway, duration(), "The time gap that the agent keeps to the vehicle ahead."),
      key("min_gap", &O::min_gap, metres(),
          "The bumper-to-bumper gap at rest. The agent always keeps at least 0.5 m."),
      key("overtakes", &O::overtakes, flag(),
          "Whether the agent changes lane to pass slow vehicles and obstacles."),
      key("ignore_traffic_lights", &O::ignore_traffic_lights, flag(),
          "Whether the agent drives through red lights."),
      key("ignore_stop_signs", &O::ignore_stop_signs, flag(), "Whether the agent drives through stop signs."),
      key("ignore_speed_limits", &O::ignore_speed_limits, flag(),
          "Whether the agent drives at `speed`, whatever the speed limit."),
      key("ignore_vehicles", &O::ignore_vehicles, flag(),
          "Whether the agent ignores other vehicles, and so neither follows them nor gives way."),
      key("ignore_walkers", &O::ignore_walkers, flag(),
          "Whether the agent ignores walkers, and so does not brake for them."),
  };
}

Keys<WalkerOptions> walker_keys() {
  const auto crossings =
      choice<Crossing>({{"crosswalks", Crossing::crosswalks}, {"anywhere", Crossing::anywhere}});
  return {
      key("speed", &WalkerOptions::speed, speed(), "The walking speed.").by_default("1.47 m/s"),
      key("cross", &WalkerOptions::crossing, crossings, "Where the walker may cross a road."),
  };
}

template <class Options>
Keyword<Driver> agent_type(std::string_view name, std::string_view help, const Keys<Options>& keys) {
  const auto read = [keys](const Node& node, Context& context) {
    Options options;
    keys.fill(node, context, options);
    return Driver(std::move(options));
  };
  return {name, help, {keys.schema(), read}};
}

/// A type that the runner knows only as an AgentFactory.
template <class BuiltIn, class Options>
Keyword<Driver> factory_type(std::string_view name, std::string_view help, const Keys<Options>& keys,
                             const Options& defaults = {}) {
  const auto read = [keys, defaults](const Node& node, Context& context) -> Driver {
    Options options = defaults;
    keys.fill(node, context, options);
    return factory_of<BuiltIn>(options);
  };
  return {name, help, {keys.schema(), read}};
}

Keys<AebOptions> aeb_keys() {
  return {key("speed", &AebOptions::speed, speed(), "The speed that the driver holds.")
              .by_default("its starting speed")};
}

Keyword<Driver> null_driver(std::string_view name, NullStyle style, std::string_view help) {
  const Keys<NullDriverOptions> keys{
      key("speed", &NullDriverOptions::speed, speed(),
          style == NullStyle::cruise
              ? "The speed for a vehicle that starts at rest. Any other keeps its starting speed."
              : "This key has no effect. It lets the agent replace one that has a speed.")
          .by_default(style == NullStyle::cruise ? "the limit" : "")};
  return factory_type<NullDriver>(name, help, keys, {.style = style});
}

const Keys<AgentSpec>& goal_keys() {
  static const Keys<AgentSpec> keys{
      key("to", &AgentSpec::to, place(),
          "The agent's goal. With no goal, a vehicle roams and a walker wanders."),
      key("via", &AgentSpec::via, list_of(place()),
          "The places that a vehicle passes on its way to the goal, in order."),
  };
  return keys;
}

Vocabulary<Driver> make_agent_types() {
  std::vector<Keyword<Driver>> types{
      agent_type("basic", "CARLA's basic agent. It brakes for red lights and vehicles, and for nothing else.",
                 basic_keys()),
      agent_type("behavior",
                 "CARLA's behavior agent. Beyond what the basic agent does, it follows cars, stops for "
                 "walkers and slows for turns.",
                 behavior_keys()),
      agent_type("constant_velocity", "CARLA's constant-velocity agent, whose speed the world holds.",
                 constant_velocity_keys()),
      agent_type("autopilot", "roadtest's own careful driver, which also drives the background traffic.",
                 autopilot_keys()),
      factory_type<AebAgent>(
          "aeb", "A driver who holds one speed on the route, with a plain emergency braking system.",
          aeb_keys()),
      agent_type(
          "walker",
          "A pedestrian that finds its path on the navigation mesh, and waits for lights and vehicles.",
          walker_keys()),
      process_agent(),
      python_agent(),
      null_driver("null_brake", NullStyle::brake, "A null driver of `roadtest audit`. It brakes and stays."),
      null_driver(
          "null_cruise", NullStyle::cruise,
          "A null driver of `roadtest audit`. It holds its speed on its route, and reacts to nothing."),
  };
  for (Keyword<Driver>& type : types) {
    std::vector<Field>& fields = type.decoder.schema.fields;
    fields.push_back(make_field("replaces", {},
                                "An agent whose `to`, `via`, `sensing` and speed this one takes, unless it "
                                "has its own. `extends` and `--agent` "
                                "set it to the agent that they replace."));
    fields.insert(fields.begin(), goal_keys().fields().begin(), goal_keys().fields().end());
    fields.insert(fields.begin(),
                  {.name = "type",
                   .schema = {.kind = Schema::Kind::choice, .words = {std::string(type.name)}},
                   .help = std::string(type.help),
                   .required = true});
  }
  return {{"agent",
           "The driver or pedestrian that moves an actor. A type's name alone stands for `{type: NAME}`.",
           SchemaDefinition::Kind::typed},
          types};
}

const Vocabulary<Driver>& agent_types() {
  static const Vocabulary<Driver> table = make_agent_types();
  return table;
}

}  // namespace

AgentSpec read_agent(const Node& node, Context& context) {
  const std::vector<Field>& types = agent_definition().variants;
  const Node* type = node.is(Node::Kind::mapping) ? node.find("type") : &node;
  if (type == nullptr) {
    check_known_keys(node, types.front().schema.fields);
    node.refuse("the key \"type\" is missing");
  }
  std::vector<std::string> names;
  std::ranges::transform(types, std::back_inserter(names), &Field::name);
  const std::size_t index = read_choice(*type, names);

  Node mapping = typed_mapping(node);
  inherit_sensing(mapping);
  check_keys(mapping, types[index].schema.fields);
  const std::optional<CruiseRule> cruise = inherit_from_replaced(mapping, context);
  AgentSpec spec{.driver = agent_types().read(index, mapping, context), .source = node.origin.position()};
  if (cruise) spec.driver = following_speed_limit(spec.driver, *cruise);
  goal_keys().fill(mapping, context, spec);
  if (!spec.via.empty() && !spec.to) mapping.find("via")->refuse(R"("via" needs a "to")");
  if (!spec.via.empty() && std::holds_alternative<WalkerOptions>(spec.driver)) {
    mapping.find("via")->refuse("\"via\" is for vehicles; send a walker on with set_destination");
  }
  return spec;
}

const SchemaDefinition& agent_definition() { return agent_types().definition(); }

}  // namespace roadtest::dsl
