// The controls and the physics of an episode's vehicles.

#include <algorithm>

#include "placement.hpp"
#include "roadtest/carla/episode.hpp"
#include "roadtest/geometry/angle.hpp"

namespace roadtest::carla {

void Episode::prepare_tick() {
  for (Actor& actor : bodies_) {
    Body& body = std::get<Body>(actor.part);
    if (!actor.is_alive || body.is_set_aside) continue;
    // A body that is put somewhere takes its velocity along, which a held speed must outlast.
    if (body.held_speed && body.placed_for_tick > world().frame().tick)
      world().set_velocity(body.actor, with_z(direction(actor.mount.yaw) * *body.held_speed, 0));
    if (body.ackermann) {
      const Drive& now = world().drive(body.actor);
      drive(body, body.ackermann->update(body.ackermann_settings, now.state.speed,
                                         now.model->physics().max_steer, world().options().step));
    } else if (body.control && !body.keeps_control && body.controlled_at_tick < world().frame().tick) {
      drive(body, {});
    }
  }
  if (friction_triggers_ > 0 || has_triggered_vehicles_) apply_friction_triggers();
}

void Episode::apply_friction_triggers() {
  std::vector<std::pair<Box, double>> triggers;
  for (const auto& [id, other] : others_) {
    if (const auto* trigger = std::get_if<FrictionTrigger>(&other.part))
      triggers.emplace_back(Box{other.mount.position, direction(other.mount.yaw), other.half_size},
                            trigger->friction);
  }
  has_triggered_vehicles_ = false;
  for (Actor& actor : bodies_) {
    Body& body = std::get<Body>(actor.part);
    if (body.kind != ActorKind::vehicle || !world().frame().state(body.actor).present) continue;
    std::optional<double> friction;
    for (const auto& [box, inside] : triggers) {
      if (touch(box, world().frame().body(body.actor))) friction = inside;
    }
    has_triggered_vehicles_ = has_triggered_vehicles_ || friction;
    if (std::exchange(body.trigger_friction, friction) != friction)
      update_model(body,
                   body.physics.value_or(physics_control_of(world().drive(body.actor).model->physics())));
  }
}

void Episode::drive(Body& vehicle, const VehicleControl& control) {
  if (!is_finite(Vec3{control.throttle, control.steer, control.brake}))
    throw InputError("a vehicle's control is not finite");
  vehicle.control = control;
  vehicle.controlled_at_tick = world().frame().tick;
  // With no automatic gearbox, a vehicle stays in its gear until a control shifts it.
  if (control.manual_gear_shift) vehicle.manual_gear = control.gear;
  if (vehicle.is_set_aside) return;
  const bool is_manual = control.manual_gear_shift || (vehicle.physics && !vehicle.physics->use_gear_autobox);
  const bool reverse = control.manual_gear_shift ? control.gear < 0 : control.reverse;
  world().apply_control(vehicle.actor,
                        {control.throttle, control.brake, control.steer, control.hand_brake, reverse});
  const int gear = reverse ? -1 : std::max(vehicle.manual_gear, 0);
  world().hold_gear(vehicle.actor, is_manual ? std::optional(gear) : std::nullopt);
  vehicle.control_in_world = world().drive(vehicle.actor).control;
}

/// Once an agent, the scenario or another client gives a control, this client's and its gear no longer apply.
void Episode::yield_if_taken_over(Body& vehicle) {
  if (!vehicle.control || world().drive(vehicle.actor).control == vehicle.control_in_world) return;
  vehicle.control.reset();
  vehicle.ackermann.reset();
  world().hold_gear(vehicle.actor, std::nullopt);
}

void Episode::apply_control(Id vehicle, const VehicleControl& control) {
  Body& body = body_of(vehicle, ActorKind::vehicle);
  drive(body, control);
  body.ackermann.reset();
}

void Episode::apply_control(Id vehicle, const AckermannControl& control) {
  Body& body = body_of(vehicle, ActorKind::vehicle);
  if (!are_finite(control)) throw InputError("an Ackermann control is not finite");
  const DriveState& now = world().drive(body.actor).state;
  if (!body.ackermann) body.ackermann.emplace(now.speed, now.steer);
  body.ackermann->set_target(control);
}

const AckermannSettings& Episode::ackermann_settings(Id vehicle) const {
  return body_of(vehicle, ActorKind::vehicle).ackermann_settings;
}

void Episode::set_ackermann_settings(Id vehicle, const AckermannSettings& settings) {
  if (!are_finite(settings)) throw InputError("an Ackermann controller's gains must be finite");
  body_of(vehicle, ActorKind::vehicle).ackermann_settings = settings;
}

void Episode::hold_velocity(Id vehicle, std::optional<Vec3> velocity) {
  Body& body = body_of(vehicle, ActorKind::vehicle);
  require_speed(velocity.value_or(Vec3{}));
  if (velocity && (velocity->y != 0 || velocity->z != 0))
    warnings_.emplace_back("only the x of a constant velocity has an effect in roadtest");
  body.held_speed = velocity ? std::optional(velocity->x) : std::nullopt;
  if (body.is_set_aside) return;
  if (velocity) release_brakes(body);
  world().hold_speed(body.actor, body.held_speed);
}

PhysicsControl Episode::physics_control(Id vehicle) const {
  const Body& body = body_of(vehicle, ActorKind::vehicle);
  const VehiclePhysics& physics = world().drive(body.actor).model->physics();
  PhysicsControl control = body.physics ? *body.physics : physics_control_of(physics);
  place_wheels(control, physics, transform_of(kinematics(actor(vehicle)).transform));
  for (WheelPhysics& wheel : control.wheels)
    wheel.tire_friction = body.trigger_friction.value_or(wheel.tire_friction);
  return control;
}

void Episode::apply_physics_control(Id vehicle, const PhysicsControl& control) {
  Body& body = body_of(vehicle, ActorKind::vehicle);
  const PhysicsControl shown = physics_control(vehicle);
  const bool has_inert_change = differ_in_what_is_not_modelled(control, shown);
  PhysicsControl own = control;
  // A script that reads the physics in a friction trigger, and applies them again, does not mean its
  // friction.
  if (body.trigger_friction && body.physics && own.wheels.size() == shown.wheels.size()) {
    for (std::size_t i = 0; i < own.wheels.size(); ++i) {
      if (static_cast<float>(own.wheels[i].tire_friction) == static_cast<float>(*body.trigger_friction))
        own.wheels[i].tire_friction = body.physics->wheels[i].tire_friction;
    }
  }
  update_model(body, own);
  if (shown.use_gear_autobox && !(body.control && body.control->manual_gear_shift))
    body.manual_gear = world().drive(body.actor).state.gear;
  if (body.control && !body.ackermann) drive(body, *body.control);
  if (has_inert_change)
    warnings_.emplace_back(
        "center_of_mass, lat_stiff_max_load and lat_stiff_value have no effect in roadtest");
}

/// Makes `physics` the vehicle's own, and gives it the model for them on the surface that it is on.
void Episode::update_model(Body& vehicle, PhysicsControl physics) {
  PhysicsControl here = physics;
  for (WheelPhysics& wheel : here.wheels)
    wheel.tire_friction = vehicle.trigger_friction.value_or(wheel.tire_friction);
  auto model = std::make_shared<const VehicleModel>(
      with_physics(*world().drive(vehicle.actor).model, here, world().options()));
  if (!vehicle.is_set_aside) world().set_model(vehicle.actor, std::move(model));
  vehicle.physics = std::move(physics);
}

VehicleControl Episode::control_of(const Body& vehicle) const {
  const ActorState& state = world().frame().state(vehicle.actor);
  const auto& [throttle, brake, steer, hand_brake, reverse] = state.control;
  VehicleControl control =
      vehicle.control.value_or(VehicleControl{throttle, steer, brake, hand_brake, reverse});
  control.gear = state.gear;
  return control;
}

VehicleStatus Episode::status_of_vehicle(const Actor& vehicle) const {
  const Body& body = std::get<Body>(vehicle.part);
  const ActorState& state = world().frame().state(body.actor);
  VehicleStatus status{.control = control_of(body), .speed_limit = world().speed_limit(body.actor)};
  if (!state.present) return status;
  status.light_state = world().signal_state(body.actor);
  if (const auto signal = world().signal_at(body.actor))
    status.light = nearest_light(*signal, state.pose.position);
  return status;
}

double Episode::steer_angle(Id vehicle, std::size_t wheel) const {
  const Drive& now = world().drive(body_of(vehicle, ActorKind::vehicle).actor);
  const std::size_t front_wheels = actor(vehicle).description.value_of("number_of_wheels") == "2" ? 1 : 2;
  if (wheel >= front_wheels) return 0;
  const VehiclePhysics& physics = now.model->physics();
  return to_degrees(
      angle_of({1, now.model->curvature(now.state.steer, now.state.speed) * physics.wheelbase}));
}

}  // namespace roadtest::carla
