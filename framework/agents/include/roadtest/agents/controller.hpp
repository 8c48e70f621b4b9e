#pragma once

#include <array>
#include <cstddef>

#include "roadtest/agents/agent_options.hpp"
#include "roadtest/model/actor.hpp"

/// CARLA's PID controllers.
namespace roadtest {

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
