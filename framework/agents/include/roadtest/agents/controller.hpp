#pragma once

#include <array>
#include <cstddef>

#include "roadtest/model/actor.hpp"

/// CARLA's PID controllers.
namespace roadtest {

struct PidGains {
  double k_p = 1;
  double k_i = 0;
  double k_d = 0;
  double dt = 0.05;  ///< The step that the controller assumes, whatever the world's is.
};

/// Its integral covers the last ten errors, and its first step is proportional only.
class Pid {
 public:
  explicit Pid(const PidGains& gains) : gains_(gains) {}

  /// From -1 to 1.
  double run_step(double error);

 private:
  PidGains gains_;
  std::array<double, 10> errors_{};  ///< A ring.
  std::size_t steps_ = 0;
};

/// The turn toward a point `offset` to the right of `target`. It is 1 when the vehicle is on that point.
double heading_error(const ActorState& vehicle, const Pose& target, double offset = 0);

struct ControllerOptions {
  PidGains lateral{.k_p = 1.95, .k_i = 0.05, .k_d = 0.2};      ///< On the heading error in radians.
  PidGains longitudinal{.k_p = 1.5, .k_i = 0.05, .k_d = 0.2};  ///< On the speed error in km/h.
  double max_throttle = 0.75;
  double max_brake = 0.3;
  double max_steering = 0.8;
  double offset = 0;  ///< Metres to the right of the lane's centre.
};

/// Works the pedals toward a speed and the wheel toward a pose.
class VehicleController {
 public:
  /// `steer` is where the wheel stands now.
  explicit VehicleController(const ControllerOptions& options = {}, double steer = 0);

  Control run_step(const ActorState& vehicle, double target_speed, const Pose& target);

  double offset() const { return options_.offset; }
  void set_offset(double offset) { options_.offset = offset; }

 private:
  ControllerOptions options_;
  Pid lateral_;
  Pid longitudinal_;
  double steer_;
};

}  // namespace roadtest
