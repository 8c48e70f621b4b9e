#pragma once

#include "roadtest/carla/controls.hpp"

namespace roadtest::carla {

/// CARLA's cascade of two incremental PID loops: the speed's error moves a target acceleration, and the
/// acceleration's error moves one pedal axis.
class AckermannController {
 public:
  /// Starts from a vehicle that moves steadily at `speed`, with this `steer` from -1 to 1.
  AckermannController(double speed, double steer) : speed_(speed), speed_loop_{speed}, steer_(steer) {}

  void set_target(const AckermannControl& target) { target_ = target; }
  /// The control for the next `seconds`. `speed` is negative in reverse, and `max_steer` is in radians.
  VehicleControl update(const AckermannSettings& gains, double speed, double max_steer, double seconds);

 private:
  /// Its derivative is that of the measurement, and its output lies between -1 and 1.
  struct Pid {
    double last_measured = 0;
    double integral = 0;

    double update(Vec3 gains, double wanted, double measured, double seconds);
  };

  void update_steering(double max_steer, double seconds);

  AckermannControl target_;
  double speed_;
  double acceleration_ = 0;  ///< Low-pass filtered.
  Pid speed_loop_;
  Pid acceleration_loop_;
  double wanted_acceleration_ = 0;
  double pedal_ = 0;  ///< Positive pushes the vehicle forward.
  double steer_;
  bool reverse_ = false;
};

}  // namespace roadtest::carla
