#pragma once

#include <vector>

#include "roadtest/sensors/transform.hpp"
#include "roadtest/world/vehicle.hpp"
#include "roadtest/world/world.hpp"

/// A vehicle's physics as CARLA's API shows them, with CARLA's names, order and units.
namespace roadtest::carla {

inline constexpr double stock_tire_friction = 3.5;

struct GearPhysics {
  double ratio = 1;
  double down_ratio = 0.5;
  double up_ratio = 0.65;
};

struct WheelPhysics {
  double tire_friction = stock_tire_friction;
  double damping_rate = 0.25;
  double max_steer_angle = 0;  ///< In degrees.
  double radius = 30;          ///< In centimetres.
  double max_brake_torque = 0;
  double max_handbrake_torque = 0;
  double lat_stiff_max_load = 3;
  double lat_stiff_value = 20;
  double long_stiff_value = 1000;
  Vec3 position{};  ///< In the world's axes, in centimetres.
};

struct PhysicsControl {
  std::vector<Vec2> torque_curve;
  double max_rpm = 0;
  double moi = 0;
  double damping_rate_full_throttle = 0;
  double damping_rate_zero_throttle_clutch_engaged = 0;
  double damping_rate_zero_throttle_clutch_disengaged = 0;
  bool use_gear_autobox = true;
  double gear_switch_time = 0;
  double clutch_strength = 0;
  double final_ratio = 0;
  std::vector<GearPhysics> forward_gears;
  double mass = 0;
  double drag_coefficient = 0;
  Vec3 center_of_mass{};
  std::vector<Vec2> steering_curve;
  std::vector<WheelPhysics> wheels;  ///< Front left, front right, rear left, rear right.
  bool use_sweep_wheel_collision = false;
};

/// The wheels have no position yet.
PhysicsControl physics_control_of(const VehiclePhysics& physics);
void place_wheels(PhysicsControl& control, const VehiclePhysics& physics, const Transform& vehicle);

/// `model` with the control's values, in a world with these options. The model has one kind of wheel, which
/// gets the mean of the four. Throws InputError for impossible physics.
VehicleModel with_physics(const VehicleModel& model, const PhysicsControl& control,
                          const WorldOptions& world);

/// True if the two differ in the centre of mass or the tyres' lateral stiffness, which the model lacks.
bool differ_in_what_is_not_modelled(const PhysicsControl& a, const PhysicsControl& b);

}  // namespace roadtest::carla
