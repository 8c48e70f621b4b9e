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
    return call.simulator.describe(call.episode().actor(call.episode().spectator()));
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
    if (attachment > index_of(carla::Attachment::spring_arm_ghost)) throw WrongType();
    if (call.arguments.size() > socket_argument) require_no_socket(call.arguments[socket_argument]);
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

void add_motion_calls(CallTable& table) {
  table.add("set_actor_transform",
            [](Call& call, Id id, const WireTransform& to) { call.episode().set_transform(id, to.mount()); });
  table.add("set_actor_location", [](Call& call, Id id, Vec3 to) { call.episode().set_location(id, to); });
  table.add("set_actor_target_velocity",
            [](Call& call, Id id, Vec3 velocity) { call.episode().set_velocity(id, velocity); });
  table.add("set_actor_target_angular_velocity",
            [](Call& call, Id id, Vec3 rate) { call.episode().set_angular_velocity(id, rate); });
  table.add("add_actor_impulse",
            [](Call& call, Id id, Vec3 impulse) { call.episode().add_impulse(id, impulse); });
  table.add("add_actor_force", [](Call& call, Id id, Vec3 force) { call.episode().add_force(id, force); });
  table.add("add_actor_impulse_at_location", [](Call& call, Id id, Vec3 impulse, Vec3 point) {
    call.episode().add_impulse(id, impulse, point);
  });
  table.add("add_actor_force_at_location",
            [](Call& call, Id id, Vec3 force, Vec3 point) { call.episode().add_force(id, force, point); });
  table.add("add_actor_angular_impulse",
            [](Call& call, Id id, Vec3 impulse) { call.episode().add_angular_impulse(id, impulse); });
  table.add("add_actor_torque",
            [](Call& call, Id id, Vec3 torque) { call.episode().add_torque(id, torque); });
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
  table.add("enable_actor_constant_velocity",
            [](Call& call, Id id, Vec3 velocity) { call.episode().hold_velocity(id, velocity); });
  table.add("disable_actor_constant_velocity",
            [](Call& call, Id id) { call.episode().hold_velocity(id, std::nullopt); });
  table.add("get_physics_control", [](Call& call, Id id) { return call.episode().physics_control(id); });
  table.add("apply_physics_control", [](Call& call, Id id, const carla::PhysicsControl& physics) {
    call.episode().apply_physics_control(id, physics);
  });
  table.add("get_wheel_steer_angle",
            [](Call& call, Id id, std::size_t wheel) { return call.episode().steer_angle(id, wheel); });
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

void require_no_socket(const Value& name) {
  if (!decoded<std::string>(name).empty())
    throw carla::Unsupported("roadtest's actors have no sockets to attach to");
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
