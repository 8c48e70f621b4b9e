#include <fmt/core.h>

#include "vocabulary/definitions.hpp"
#include "vocabulary/scalars.hpp"

namespace roadtest::dsl {
namespace {

Keys<PidGains> gain_keys() {
  return {
      key("K_P", &PidGains::k_p, number(any_sign), "Proportional.").or_called("k_p").by_default(""),
      key("K_I", &PidGains::k_i, number(any_sign), "Integral.").or_called("k_i").by_default(""),
      key("K_D", &PidGains::k_d, number(any_sign), "Derivative.").or_called("k_d").by_default(""),
      key("dt", &PidGains::dt, duration(positive), "The step that it assumes."),
  };
}

/// A controller's gains. Those that are left out stay as they are.
Key<ControllerOptions> gains(std::string name, PidGains ControllerOptions::* member, std::string help) {
  const PidGains initial = ControllerOptions{}.*member;
  const Keys<PidGains> keys = gain_keys();
  return {{.name = std::move(name),
           .schema = keys.schema(),
           .help = std::move(help),
           .initial = fmt::format("{{K_P: {}, K_I: {}, K_D: {}}}", initial.k_p, initial.k_i, initial.k_d)},
          [=](const Node& node, Context& context, ControllerOptions& options) {
            options.*member = keys.read(node, context, options.*member);
          }};
}

Keys<ControllerOptions> controller_keys() {
  using O = ControllerOptions;
  const auto set_dt = [](O& options, double dt) { options.lateral.dt = options.longitudinal.dt = dt; };
  return {
      key_with<O>("dt", set_dt, duration(positive), "The step that both controllers assume.")
          .by_default("0.05 s"),
      gains("lateral_control_dict", &O::lateral, "Gains on the heading error, in radians."),
      gains("longitudinal_control_dict", &O::longitudinal, "Gains on the speed error, in km/h."),
      key("max_throttle", &O::max_throttle, number(zero_to_one), "The most that it gives."),
      key("max_steering", &O::max_steering, number(zero_to_one), "The most that it steers."),
      key("offset", &O::offset, metres(any_sign), "How far to the right of the lane's centre it drives."),
  };
}

Keys<LocalPlannerOptions> planner_keys() {
  using O = LocalPlannerOptions;
  return Keys<O>{
      key("follow_speed_limits", &O::follow_speed_limits, flag(),
          "Drives at the limit, in place of `speed`."),
      key("sampling_radius", &O::sampling_radius, metres({.min = 0.01, .max = 1000}),
          "Between the points that it adds while it roams."),
      key("base_min_distance", &O::base_min_distance, metres(), "A point is reached within this distance,"),
      key("distance_ratio", &O::distance_ratio, duration(), "plus this much travel."),
  }
      .with(&O::controller, controller_keys());
}

/// The options of CARLA's three agents, but for the speed.
Keys<BasicAgentOptions> carla_keys() {
  using O = BasicAgentOptions;
  const auto set_brakes = [](O& options, double most) {
    options.emergency_brake = options.planner.controller.max_brake = most;
  };
  return Keys<O>{
      key("ignore_traffic_lights", &O::ignore_traffic_lights, flag(), "Drives through red lights."),
      key("ignore_stop_signs", &O::ignore_stop_signs, flag(),
          "Changes nothing: CARLA's agents never stop for one."),
      key("ignore_vehicles", &O::ignore_vehicles, flag(), "Does not brake for vehicles."),
      key("use_bbs_detection", &O::use_bbs_detection, flag(),
          "Looks for bodies on its route, outside junctions too."),
      key("sampling_resolution", &O::sampling_resolution, metres({.min = 0.01, .max = 1000}),
          "Between its route's points."),
      key("base_tlight_threshold", &O::base_tlight_threshold, metres(),
          "How far ahead it sees a red light, at rest."),
      key("base_vehicle_threshold", &O::base_vehicle_threshold, metres(),
          "How far ahead it sees a vehicle, at rest."),
      key("detection_speed_ratio", &O::detection_speed_ratio, duration(),
          "The travel that it adds to those two."),
      key_with<O>("max_brake", set_brakes, number(zero_to_one),
                  "Its controller's most, and its emergency stop's.")
          .by_default("0.3 and 0.6"),
  }
      .with(&O::planner, planner_keys());
}

Keys<BasicAgentOptions> basic_keys() {
  using O = BasicAgentOptions;
  const auto set_speed = [](O& options, double target) { options.planner.target_speed = target; };
  Keys<O> keys{key_with<O>("speed", set_speed, speed(), "Its target.")
                   .or_called("target_speed")
                   .by_default("20 km/h")};
  const Keys<O> shared = carla_keys();
  for (std::size_t i = 0; i < shared.fields().size(); ++i) keys.add({shared.fields()[i], shared.reader(i)});
  return keys;
}

Keys<BehaviorOptions> behavior_keys() {
  const auto set_style = [](Behavior& behavior, BehaviorStyle style) { behavior = behavior_of(style); };
  const auto styles = choice<BehaviorStyle>({{"cautious", BehaviorStyle::cautious},
                                             {"normal", BehaviorStyle::normal},
                                             {"aggressive", BehaviorStyle::aggressive}});
  const Keys<Behavior> style{
      key_with<Behavior>("style", set_style, styles,
                         "Sets the next seven; their defaults here are the normal style's.")
          .or_called("behavior")
          .by_default("normal"),
      key("speed", &Behavior::max_speed, speed(), "Its top speed; the limit still applies.")
          .or_called("max_speed")
          .or_called("target_speed"),
      key("speed_lim_dist", &Behavior::speed_lim_dist, speed(any_sign), "How far it stays below the limit."),
      key("speed_decrease", &Behavior::speed_decrease, speed(),
          "How much slower it goes than a leader that is too near."),
      key("safety_time", &Behavior::safety_time, duration(),
          "The time to collision below which a leader is too near."),
      key("min_proximity_threshold", &Behavior::min_proximity_threshold, metres(),
          "The least that it looks ahead."),
      key("braking_distance", &Behavior::braking_distance, metres(),
          "The gap below which it makes an emergency stop."),
      key("avoids_tailgaters", &Behavior::avoids_tailgaters, flag(),
          "Changes lane when a faster vehicle is close behind."),
  };
  return Keys<BehaviorOptions>{}
      .with(&BehaviorOptions::behavior, style)
      .with(&BehaviorOptions::basic, carla_keys());
}

Keys<ConstantVelocityOptions> constant_velocity_keys() {
  using O = ConstantVelocityOptions;
  return Keys<O>{
      key("restart_time", &O::restart_time, duration(), "From a collision until it holds its speed again.")
          .by_default("never"),
      key("use_basic_behavior", &O::use_basic_behavior, flag(),
          "Drives as the basic agent until then, rather than coast."),
  }
      .with(&O::basic, basic_keys());
}

Keys<AutopilotOptions> autopilot_keys() {
  using O = AutopilotOptions;
  return {
      key("speed", &O::speed, speed(), "Its top speed; the limit still applies.")
          .or_called("target_speed")
          .by_default("the limit"),
      key("headway", &O::headway, duration(), "The time that it keeps behind the vehicle ahead."),
      key("min_gap", &O::min_gap, metres(), "Between bodies, at rest; it keeps 0.5 m in any case."),
      key("overtakes", &O::overtakes, flag(), "Changes lane to pass what is slow or stands in its way."),
      key("ignore_traffic_lights", &O::ignore_traffic_lights, flag(), "Drives through red lights."),
      key("ignore_stop_signs", &O::ignore_stop_signs, flag(), "Drives through stop signs."),
      key("ignore_speed_limits", &O::ignore_speed_limits, flag(), "Drives at `speed`, whatever the limit."),
      key("ignore_vehicles", &O::ignore_vehicles, flag(), "Neither follows vehicles nor gives way to them."),
      key("ignore_walkers", &O::ignore_walkers, flag(), "Does not brake for walkers."),
  };
}

Keys<WalkerOptions> walker_keys() {
  const auto crossings =
      choice<Crossing>({{"crosswalks", Crossing::crosswalks}, {"anywhere", Crossing::anywhere}});
  return {
      key("speed", &WalkerOptions::speed, speed(), "Its pace.").by_default("1.47 m/s"),
      key("cross", &WalkerOptions::crossing, crossings, "Where it may cross a road."),
  };
}

template <class Options>
Keyword<Driver> agent_type(std::string name, std::string help, const Keys<Options>& keys) {
  const auto read = [keys](const Node& node, Context& context) {
    Options options;
    keys.fill(node, context, options);
    return Driver(std::move(options));
  };
  return {std::move(name), std::move(help), {keys.schema(), read}};
}

const Keys<AgentSpec>& goal_keys() {
  static const Keys<AgentSpec> keys{
      key("to", &AgentSpec::to, place(), "Its goal. Without one, a vehicle roams and a walker wanders."),
      key("via", &AgentSpec::via, list_of(place()), "What a vehicle passes on its way there, in order."),
  };
  return keys;
}

Vocabulary<Driver> make_agent_types() {
  std::vector<Keyword<Driver>> types{
      agent_type("basic", "CARLA's basic agent. It brakes for red lights and vehicles, and for nothing else.",
                 basic_keys()),
      agent_type("behavior",
                 "CARLA's behavior agent. It also follows cars, stops for walkers and slows for turns.",
                 behavior_keys()),
      agent_type("constant_velocity", "CARLA's constant-velocity agent, whose speed the world holds.",
                 constant_velocity_keys()),
      agent_type("autopilot", "A careful driver, which is also the background traffic.", autopilot_keys()),
      agent_type("walker", "Walks over the navigation mesh, and waits for lights and vehicles.",
                 walker_keys()),
      process_agent(),
      python_agent(),
  };
  for (Keyword<Driver>& type : types) {
    std::vector<Field>& fields = type.decoder.schema.fields;
    fields.insert(fields.begin(), goal_keys().fields().begin(), goal_keys().fields().end());
    fields.insert(fields.begin(),
                  {"type", {.kind = Schema::Kind::choice, .words = {type.name}}, type.help, true});
  }
  return {{"agent", "What moves an actor. A type's name alone stands for `{type: NAME}`.",
           SchemaDefinition::Kind::typed},
          std::move(types)};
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

  Node alone{.kind = Node::Kind::mapping, .origin = node.origin};
  alone.set("type", *type);
  const Node& mapping = type == &node ? alone : node;
  check_keys(mapping, types[index].schema.fields);
  AgentSpec spec{.driver = agent_types().read(index, mapping, context), .source = node.origin.position()};
  goal_keys().fill(mapping, context, spec);
  if (!spec.via.empty() && !spec.to) mapping.find("via")->refuse(R"("via" needs a "to")");
  if (!spec.via.empty() && std::holds_alternative<WalkerOptions>(spec.driver)) {
    mapping.find("via")->refuse("\"via\" is for vehicles; send a walker on with set_destination");
  }
  return spec;
}

const SchemaDefinition& agent_definition() { return agent_types().definition(); }

}  // namespace roadtest::dsl
