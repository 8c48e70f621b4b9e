#pragma once

#include <cstdint>
#include <optional>

#include "roadtest/geometry/units.hpp"

/// The options of the built-in agents, for code that describes an agent but does not run one.
namespace roadtest {

struct PidGains {
  double k_p = 1;
  double k_i = 0;
  double k_d = 0;
  double dt = 0.05;  ///< The time step that the controller assumes, whatever the world's is.
};

struct ControllerOptions {
  PidGains lateral{.k_p = 1.95, .k_i = 0.05, .k_d = 0.2};      ///< Gains for the heading error in radians.
  PidGains longitudinal{.k_p = 1.5, .k_i = 0.05, .k_d = 0.2};  ///< Gains for the speed error in km/h.
  double max_throttle = 0.75;
  double max_brake = 0.3;
  double max_steering = 0.8;
  double offset = 0;  ///< Metres to the right of the lane's centre.
};

struct LocalPlannerOptions {
  double target_speed = from_kmh(20);
  bool follow_speed_limits = false;  ///< Drives at the speed limit instead of `target_speed`.
  double sampling_radius = 2;        ///< Metres between the waypoints that a roaming planner adds.
  double base_min_distance = 3;      ///< A waypoint counts as reached within this many metres, at rest.
  double distance_ratio = 0.5;       ///< Seconds of travel that are added to `base_min_distance`.
  ControllerOptions controller;
};

struct BasicAgentOptions {
  LocalPlannerOptions planner;
  bool ignore_traffic_lights = false;
  bool ignore_stop_signs = false;  ///< Has no effect: CARLA's agents never stop for a stop sign.
  bool ignore_vehicles = false;
  bool use_bbs_detection = false;
  double sampling_resolution = 2;     ///< Metres between a route's points.
  double base_tlight_threshold = 5;   ///< The detection range for red lights at rest, in metres.
  double base_vehicle_threshold = 5;  ///< The detection range for vehicles at rest, in metres.
  double detection_speed_ratio = 1;   ///< Seconds of travel that are added to both detection ranges.
  /// The brake pedal of an emergency stop. CARLA's option `max_brake` sets this and
  /// `planner.controller.max_brake`.
  double emergency_brake = 0.6;
};

enum class BehaviorStyle : std::uint8_t { cautious, normal, aggressive };

/// The parameters of a driving style, under CARLA's names. The defaults are the normal style's.
struct Behavior {
  double max_speed = from_kmh(50);
  double speed_lim_dist = from_kmh(3);   ///< The margin below the speed limit, in m/s.
  double speed_decrease = from_kmh(10);  ///< How much slower than a too-near leader the agent drives.
  double safety_time = 3;                ///< The time to collision below which a leader is too near.
  double min_proximity_threshold = 10;   ///< The shortest detection range, in metres.
  double braking_distance = 5;  ///< The gap, in metres, below which the agent makes an emergency stop.
  bool avoids_tailgaters = true;
};

Behavior behavior_of(BehaviorStyle style);

struct BehaviorOptions {
  BasicAgentOptions basic;  ///< `behavior.max_speed` replaces the target speed in these options.
  Behavior behavior;
};

struct ConstantVelocityOptions {
  BasicAgentOptions basic;
  double restart_time = infinity;   ///< Seconds from a collision until the agent holds its speed again.
  bool use_basic_behavior = false;  ///< After a collision: true drives as the basic agent, false coasts.
};

struct AutopilotOptions {
  std::optional<double> speed;  ///< The top speed in m/s; the speed limit still applies.
  double headway = 1.2;         ///< The time gap to the leader in seconds, on top of `min_gap`.
  double min_gap = 2.5;         ///< Metres from the leader at rest; less than 0.5 counts as 0.5.
  bool overtakes = true;        ///< Allows lane changes and swerves to pass slow or parked leaders.

  /// Each `ignore_` option makes the autopilot break one rule, for use as an adversary.
  bool ignore_traffic_lights = false;
  bool ignore_stop_signs = false;
  bool ignore_speed_limits = false;  ///< Drives at `speed`, if given, whatever the limit.
  bool ignore_vehicles = false;      ///< Neither keeps a gap to other vehicles nor yields to them.
  bool ignore_walkers = false;

  double share_of_limit = 1;  ///< The factor by which each speed limit is multiplied.
};

}  // namespace roadtest
