#pragma once

#include <cstdint>

#include "roadtest/geometry/vector.hpp"

/// The controls of CARLA's API, with their fields in CARLA's order.
namespace roadtest::carla {

struct VehicleControl {
  double throttle = 0;
  double steer = 0;
  double brake = 0;
  bool hand_brake = false;
  bool reverse = false;
  bool manual_gear_shift = false;
  int gear = 0;
};

/// The walker's velocity is the direction, as long as it is, times the speed.
struct WalkerControl {
  Vec3 direction{1, 0, 0};
  double speed = 0;
  bool jump = false;
};

/// A target for the Ackermann controller. A rate of 0 means as fast as possible.
struct AckermannControl {
  double steer = 0;  ///< The wheels' angle in radians.
  double steer_speed = 0;
  double speed = 0;
  double acceleration = 0;
  double jerk = 0;  ///< As in CARLA, it has no effect.
};

struct AckermannSettings {
  double speed_kp = 0.15;
  double speed_ki = 0;
  double speed_kd = 0.25;
  double accel_kp = 0.01;
  double accel_ki = 0;
  double accel_kd = 0.01;
};

/// The bits of CARLA's `VehicleLightState`.
using LightFlags = std::uint32_t;

}  // namespace roadtest::carla
