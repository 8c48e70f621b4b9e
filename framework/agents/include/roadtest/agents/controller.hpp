#pragma once

#include <array>
#include <cstddef>

#include "roadtest/agents/agent_options.hpp"
#include "roadtest/model/actor.hpp"

/// CARLA's PID controllers.
namespace roadtest {

/// A PID controller as in CARLA: the integral covers the last ten errors, and the first step is proportional
/// only.
class Pid {
 public:
  explicit Pid(const PidGains& gains) : gains_(gains) {}

  /// Returns the controller's output, clamped to the range -1 to 1.
  double run_step(double error);

 private:
  PidGains gains_;
  std::array<double, 10> errors_{};  ///< A ring buffer of the latest errors.
  std::size_t steps_ = 0;
};

/// The angle, in radians to the right, from the vehicle's heading to the point `offset` metres to the right
/// of `target`. As in CARLA, the angle is 1 when the vehicle is exactly on that point.
double heading_error(const ActorState& vehicle, const Pose& target, double offset = 0);

/// Two PID controllers: the pedals track a target speed, and the steering aims at a target pose.
class VehicleController {
 public:
  /// `steer` is the vehicle's present steering input.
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
