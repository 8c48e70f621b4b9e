#pragma once

#include "autopilot/car.hpp"
#include "autopilot/speed_planner.hpp"
#include "roadtest/world/world.hpp"

namespace roadtest::autopilot {

/// A vehicle waits with its front this far before a line or a gate.
inline constexpr double line_margin = 1;

/// Slows for the bends on the path up to the station `horizon`, and for its moves to the side.
void limit_for_curves(const Car& car, double horizon, SpeedPlanner& planner);

/// Keeps to speed limits, lights and stop signs.
class Rules {
 public:
  /// The speed for an open road here.
  static double cruise_speed(const World& world, const Car& car);

  void limit_for_speed_limits(const World& world, const Car& car, double horizon, SpeedPlanner& planner);
  /// Returns the station of the first line that the vehicle may not pass, or infinity.
  double limit_for_signals(const World& world, const Car& car, double horizon, SpeedPlanner& planner);

 private:
  bool stops_for_light(const World& world, const Car& car, SignalId light, double station) const;
  bool stops_for_sign(const Car& car, double station);

  bool passed_a_sign_ = false;
  double stopping_at_ = infinity;    ///< The line that it stopped for when it last looked.
  double halted_until_ = -infinity;  ///< It has halted for the stop signs before this station.
};

}  // namespace roadtest::autopilot
