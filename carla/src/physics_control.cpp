#include "roadtest/carla/physics_control.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "roadtest/geometry/angle.hpp"

namespace roadtest::carla {
namespace {

constexpr double centimetres_per_metre = 100;
constexpr std::size_t wheel_count = 4;

double mean_of(const std::vector<WheelPhysics>& wheels, double WheelPhysics::* field) {
  double sum = 0;
  for (const WheelPhysics& wheel : wheels) sum += wheel.*field;
  return sum / static_cast<double>(wheels.size());
}

/// Grip is in proportion to `tire_friction`. With its stock tyres, CARLA's car is limited only in cornering.
double friction_for(double tire_friction, const VehicleConstants& constants, const WorldOptions& world) {
  constexpr double least_friction = 1e-3;
  const double share = tire_friction / stock_tire_friction;
  if (world.quirks.carla_physics && share >= 1) return infinity;
  const double stock = world.quirks.carla_physics ? constants.max_cornering / gravity : world.friction;
  return std::max(share * stock, least_friction);
}

}  // namespace

PhysicsControl physics_control_of(const VehiclePhysics& physics) {
  PhysicsControl control{.torque_curve = physics.torque_curve,
                         .max_rpm = physics.max_rpm,
                         .moi = physics.engine_inertia,
                         .damping_rate_full_throttle = physics.damping_full_throttle,
                         .damping_rate_zero_throttle_clutch_engaged = physics.damping_in_gear,
                         .damping_rate_zero_throttle_clutch_disengaged = physics.damping_in_neutral,
                         .gear_switch_time = physics.shift_time,
                         .clutch_strength = physics.clutch_strength,
                         .final_ratio = physics.final_ratio,
                         .mass = physics.mass,
                         .drag_coefficient = physics.drag_coefficient,
                         .steering_curve = physics.steering_curve};
  for (const auto& [ratio, down, up] : physics.gears) control.forward_gears.push_back({ratio, down, up});
  for (const bool is_front : {true, true, false, false}) {
    control.wheels.push_back({.damping_rate = physics.wheel_damping,
                              .max_steer_angle = is_front ? to_degrees(physics.max_steer) : 0,
                              .radius = physics.wheel_radius * centimetres_per_metre,
                              .max_brake_torque = physics.brake_torque,
                              .max_handbrake_torque = is_front ? 0 : physics.hand_brake_torque,
                              .long_stiff_value = physics.longitudinal_stiffness});
  }
  return control;
}

void place_wheels(PhysicsControl& control, const VehiclePhysics& physics, const Transform& vehicle) {
  for (std::size_t i = 0; i < control.wheels.size(); ++i) {
    const Vec3 hub{(i < 2 ? physics.wheelbase : 0) - physics.rear_axle_behind_origin,
                   physics.track * (i % 2 == 0 ? -0.5 : 0.5), physics.wheel_radius};
    control.wheels[i].position = vehicle.to_parent(hub) * centimetres_per_metre;
  }
}

VehicleModel with_physics(const VehicleModel& model, const PhysicsControl& control,
                          const WorldOptions& world) {
  constexpr std::size_t most_entries = 100;
  const std::vector<WheelPhysics>& wheels = control.wheels;
  if (wheels.size() != wheel_count)
    throw InputError(fmt::format("a vehicle's physics must have 4 wheels, but has {}", wheels.size()));
  if (std::max({control.torque_curve.size(), control.steering_curve.size(), control.forward_gears.size()}) >
      most_entries)
    throw InputError(fmt::format("a vehicle can have at most {} gears, or points on a curve", most_entries));
  const double tire_friction = mean_of(wheels, &WheelPhysics::tire_friction);
  if (!(tire_friction >= 0)) throw InputError("a wheel's tire_friction must be 0 or more");

  VehiclePhysics physics = model.physics();
  physics.torque_curve = control.torque_curve;
  physics.max_rpm = control.max_rpm;
  physics.engine_inertia = control.moi;
  physics.damping_full_throttle = control.damping_rate_full_throttle;
  physics.damping_in_gear = control.damping_rate_zero_throttle_clutch_engaged;
  physics.damping_in_neutral = control.damping_rate_zero_throttle_clutch_disengaged;
  physics.shift_time = control.gear_switch_time;
  physics.clutch_strength = control.clutch_strength;
  physics.final_ratio = control.final_ratio;
  physics.gears.clear();
  for (const auto& [ratio, down, up] : control.forward_gears) physics.gears.push_back({ratio, down, up});
  physics.mass = control.mass;
  physics.drag_coefficient = control.drag_coefficient;
  physics.steering_curve = control.steering_curve;
  physics.max_steer = from_degrees((wheels[0].max_steer_angle + wheels[1].max_steer_angle) / 2);
  physics.wheel_damping = mean_of(wheels, &WheelPhysics::damping_rate);
  physics.wheel_radius = mean_of(wheels, &WheelPhysics::radius) / centimetres_per_metre;
  physics.brake_torque = mean_of(wheels, &WheelPhysics::max_brake_torque);
  physics.hand_brake_torque = 2 * mean_of(wheels, &WheelPhysics::max_handbrake_torque);
  physics.longitudinal_stiffness = mean_of(wheels, &WheelPhysics::long_stiff_value);

  VehicleConstants constants = model.constants();
  constants.friction = friction_for(tire_friction, constants, world);
  return VehicleModel(std::move(physics), constants);
}

bool differ_in_what_is_not_modelled(const PhysicsControl& a, const PhysicsControl& b) {
  const auto lateral = [](const WheelPhysics& wheel) {
    return Vec2{wheel.lat_stiff_max_load, wheel.lat_stiff_value};
  };
  return a.center_of_mass != b.center_of_mass ||
         !std::ranges::equal(a.wheels, b.wheels, {}, lateral, lateral);
}

}  // namespace roadtest::carla
