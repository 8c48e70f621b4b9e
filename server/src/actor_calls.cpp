// The calls of CARLA's actors.

#include "calls.hpp"

namespace roadtest::server {
namespace {

using carla::Id;

Encoded spawn_and_describe(Call& call, const WireDescription& description, const WireTransform& at, Id parent,
                           carla::Attachment attachment) {
  return call.simulator.describe(call.episode().actor(spawn(call, description, at, parent, attachment)));
}

void add_life_cycle_calls(CallTable& table) {
  table.add("get_actor_definitions", [](Call& call) {
    std::vector<Encoded> all;
    for (const carla::Definition& definition : carla::definitions()) {
      if (definition.availability == carla::Definition::Availability::unlisted) continue;
      std::vector<Encoded> attributes;
      for (const auto& [id, type, recommended, is_modifiable] : definition.attributes) {
        attributes.push_back(encoded(std::tuple(id, call.simulator.number_of(type), recommended.front(),
                                                recommended, is_modifiable, false)));
      }
      std::string tags = definition.id;
      std::ranges::replace(tags, '.', ',');
      all.push_back(encoded(std::tuple(definition.uid, definition.id, tags, attributes)));
    }
    return all;
  });
  table.add("get_spectator", [](Call& call) {
    return call.simulator.describe(call.episode().actor(carla::Episode::spectator));
  });
  table.add("get_actors_by_id", [](Call& call, const std::vector<Id>& ids) {
    std::vector<Encoded> actors;
    for (const Id id : ids) {
      const carla::Actor* actor = call.episode().find(id);
      if (actor != nullptr && actor->is_alive) actors.push_back(call.simulator.describe(*actor));
    }
    return actors;
  });
  table.add("spawn_actor", [](Call& call, const WireDescription& description, const WireTransform& at) {
    return spawn_and_describe(call, description, at, 0, carla::Attachment::rigid);
  });
  table.add("spawn_actor_with_parent", [](Call& call, const WireDescription& description,
                                          const WireTransform& at, Id parent, unsigned attachment) {
    constexpr std::size_t socket = 4;
    if (attachment > index_of(carla::Attachment::spring_arm_ghost)) throw WrongType();
    if (call.arguments.size() > socket && !decoded<std::string>(call.arguments[socket]).empty())
      throw carla::Unsupported("roadtest's actors have no sockets to attach to");
    return spawn_and_describe(call, description, at, parent, id_at<carla::Attachment>(attachment));
  });
  table.add("destroy_actor", [](Call& call, Id id) { return call.simulator.destroy(id); });

  // An error for an actor that is gone would end the process of a Traffic Manager that asks.
  constexpr auto box_of = [](Call& call, Id id) {
    const carla::Actor* actor = call.episode().find(id);
    return actor != nullptr ? WireBox{.location = actor->box_centre, .extent = actor->half_size, .actor = id}
                            : WireBox{};
  };
  table.add("get_actor_bounding_box", box_of);
  table.add("get_traffic_sign_trigger_volume", box_of);
}

void add_angular_impulse(Call& call, Id id, Vec3 impulse) {
  if (impulse.xy() != Vec2{}) throw carla::Unsupported("roadtest's actors turn only about the vertical axis");
  call.episode().add_angular_impulse(id, carla::from_unreal_angular(impulse.z));
}

void add_impulse_at(Call& call, Id id, Vec3 impulse, Vec3 point) {
  carla::Episode& episode = call.episode();
  const Vec3 lever = point - episode.kinematics(episode.actor(id)).transform.position;
  episode.add_impulse(id, impulse);
  episode.add_angular_impulse(id, cross(lever.xy(), impulse.xy()));
}

double step_of(const Call& call) { return call.world().options().step; }

void add_motion_calls(CallTable& table) {
  table.add("set_actor_transform",
            [](Call& call, Id id, const WireTransform& to) { call.episode().set_transform(id, to.mount()); });
  table.add("set_actor_location", [](Call& call, Id id, Vec3 to) { call.episode().set_location(id, to); });
  table.add("set_actor_target_velocity",
            [](Call& call, Id id, Vec3 velocity) { call.episode().set_velocity(id, velocity); });
  table.add("set_actor_target_angular_velocity", [](Call& call, Id id, Vec3 degrees_per_second) {
    if (degrees_per_second.xy() != Vec2{})
      throw carla::Unsupported("roadtest's actors turn only about the vertical axis");
    call.episode().set_yaw_rate(id, from_degrees(degrees_per_second.z));
  });
  table.add("add_actor_impulse",
            [](Call& call, Id id, Vec3 impulse) { call.episode().add_impulse(id, impulse); });
  table.add("add_actor_force",
            [](Call& call, Id id, Vec3 force) { call.episode().add_impulse(id, force * step_of(call)); });
  table.add("add_actor_impulse_at_location",
            [](Call& call, Id id, Vec3 impulse, Vec3 point) { add_impulse_at(call, id, impulse, point); });
  table.add("add_actor_force_at_location", [](Call& call, Id id, Vec3 force, Vec3 point) {
    add_impulse_at(call, id, force * step_of(call), point);
  });
  table.add("add_actor_angular_impulse",
            [](Call& call, Id id, Vec3 impulse) { add_angular_impulse(call, id, impulse); });
  table.add("add_actor_torque",
            [](Call& call, Id id, Vec3 torque) { add_angular_impulse(call, id, torque * step_of(call)); });
  table.add("set_actor_simulate_physics",
            [](Call& call, Id id, bool enabled) { call.episode().set_simulate_physics(id, enabled); });
  table.add("set_actor_collisions",
            [](Call& call, Id id, bool enabled) { call.episode().set_collisions(id, enabled); });
  table.add("apply_control_to_walker", [](Call& call, Id id, const carla::WalkerControl& control) {
    call.episode().apply_control(id, control);
  });
  table.add("set_walker_state", [](Call& call, Id id, const WireTransform& at, double speed) {
    call.episode().set_walker_state(id, at.mount(), speed);
  });
}

void add_vehicle_calls(CallTable& table) {
  table.add("apply_control_to_vehicle", [](Call& call, Id id, const carla::VehicleControl& control) {
    call.episode().apply_control(id, control);
  });
  table.add("apply_ackermann_control_to_vehicle",
            [](Call& call, Id id, const carla::AckermannControl& control) {
              call.episode().apply_control(id, control);
            });
  table.add("get_ackermann_controller_settings",
            [](Call& call, Id id) { return call.episode().ackermann_settings(id); });
  table.add("apply_ackermann_controller_settings",
            [](Call& call, Id id, const carla::AckermannSettings& settings) {
              call.episode().set_ackermann_settings(id, settings);
            });
  table.add("enable_actor_constant_velocity", [](Call& call, Id id, Vec3 velocity) {
    if (velocity.y != 0) throw carla::Unsupported("roadtest can hold only a vehicle's forward speed");
    call.episode().hold_speed(id, velocity.x);
  });
  table.add("disable_actor_constant_velocity",
            [](Call& call, Id id) { call.episode().hold_speed(id, std::nullopt); });
  table.add("get_physics_control", [](Call& call, Id id) { return call.episode().physics_control(id); });
  table.add("apply_physics_control", [](Call& call, Id id, const carla::PhysicsControl& physics) {
    call.episode().apply_physics_control(id, physics);
  });
  table.add("get_wheel_steer_angle", [](Call& call, Id id, unsigned wheel) {
    const double angle = to_degrees(call.episode().steer_angle(id));
    return wheel < 2 ? angle : 0;
  });
  table.add("get_vehicle_light_state",
            [](Call& call, Id id) { return std::tuple(call.episode().light_flags(id)); });
  // The call wraps the flags in a structure, and the batch's command does not.
  table.add("set_vehicle_light_state", [](Call& call, Id id, const Value& flags) {
    const bool is_wrapped = flags.type == msgpack::type::ARRAY && flags.via.array.size == 1;
    call.episode().set_light_flags(id,
                                   decoded<carla::LightFlags>(is_wrapped ? items_of(flags).front() : flags));
  });
  table.add("get_vehicle_light_states", [](Call& call) {
    std::vector<std::pair<Id, carla::LightFlags>> states;
    for (const carla::Actor& actor : call.episode().bodies()) {
      if (actor.is_alive && actor.is(ActorKind::vehicle))
        states.emplace_back(actor.id, call.episode().light_flags(actor.id));
    }
    return states;
  });
}

/// The world, for a change to its lights.
World& lights_of(const Call& call) {
  call.simulator.mark_changed();
  return call.world();
}

template <double LightTimes::* Stage>
constexpr auto set_light_time = [](Call& call, Id id, double seconds) {
  const SignalId light = call.episode().signal_of(id);
  LightTimes times = call.world().light_times(light);
  times.*Stage = seconds;
  lights_of(call).set_light_times(light, times);
};

void add_light_calls(CallTable& table) {
  table.add("set_traffic_light_state", [](Call& call, Id id, std::size_t state) {
    lights_of(call).set_light(call.episode().signal_of(id),
                              id_at<LightState>(std::min(state, index_of(LightState::off))));
  });
  table.add("set_traffic_light_green_time", set_light_time<&LightTimes::green>);
  table.add("set_traffic_light_yellow_time", set_light_time<&LightTimes::yellow>);
  table.add("set_traffic_light_red_time", set_light_time<&LightTimes::red>);
  table.add("freeze_all_traffic_lights",
            [](Call& call, bool frozen) { lights_of(call).freeze_lights(frozen); });
  table.add("freeze_traffic_light",
            [](Call& call, Id /*light*/, bool frozen) { lights_of(call).freeze_lights(frozen); });
  table.add("reset_traffic_light_group",
            [](Call& call, Id id) { lights_of(call).restart_cycle(call.episode().signal_of(id)); });
  table.add("reset_all_traffic_lights", [](Call& call) { call.episode().reset_all_lights(); });
  table.add("get_group_traffic_lights", [](Call& call, Id id) { return call.episode().light_group(id); });
}

}  // namespace

Id spawn(Call& call, const WireDescription& description, const WireTransform& at, Id parent,
         carla::Attachment attachment) {
  carla::Description given{description.id};
  for (const WireAttribute& attribute : description.attributes)
    given.attributes[attribute.id] = attribute.value;
  return call.simulator.spawn(given, at.mount(), parent, attachment);
}

void add_actor_calls(CallTable& table) {
  add_life_cycle_calls(table);
  add_motion_calls(table);
  add_vehicle_calls(table);
  add_light_calls(table);
  table.accept({"set_actor_autopilot", "set_actor_dead", "set_actor_enable_gravity",
                "show_vehicle_debug_telemetry", "set_wheel_steer_direction", "set_wheel_pitch_angle",
                "close_vehicle_door", "restore_physx_physics"});
}

}  // namespace roadtest::server
