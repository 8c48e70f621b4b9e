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
  double dt = 0.05;  ///< The step that the controller assumes, whatever the world's is.
};

struct ControllerOptions {
  PidGains lateral{.k_p = 1.95, .k_i = 0.05, .k_d = 0.2};      ///< On the heading error in radians.
  PidGains longitudinal{.k_p = 1.5, .k_i = 0.05, .k_d = 0.2};  ///< On the speed error in km/h.
  double max_throttle = 0.75;
  double max_brake = 0.3;
  double max_steering = 0.8;
  double offset = 0;  ///< Metres to the right of the lane's centre.
};

struct LocalPlannerOptions {
  double target_speed = from_kmh(20);
  bool follow_speed_limits = false;  ///< In place of the target speed.
  double sampling_radius = 2;        ///< Metres between the points that it adds while it roams.
  double base_min_distance = 3;      ///< A point is reached within this many metres,
  double distance_ratio = 0.5;       ///< plus this many seconds of travel.
  ControllerOptions controller;
};

struct BasicAgentOptions {
  LocalPlannerOptions planner;
  bool ignore_traffic_lights = false;
  bool ignore_stop_signs = false;  ///< Changes nothing: CARLA's agents never stop for one.
  bool ignore_vehicles = false;
  bool use_bbs_detection = false;
  double sampling_resolution = 2;     ///< Metres between a route's points.
  double base_tlight_threshold = 5;   ///< It sees red lights this many metres ahead,
  double base_vehicle_threshold = 5;  ///< and vehicles this many,
  double detection_speed_ratio = 1;   ///< each plus this many seconds of travel.
  /// CARLA's option `max_brake` sets both this and `planner.controller.max_brake`.
  double emergency_brake = 0.6;
};

enum class BehaviorStyle : std::uint8_t { cautious, normal, aggressive };

/// The numbers of a style, under CARLA's names. The defaults are the normal style's.
struct Behavior {
  double max_speed = from_kmh(50);
  double speed_lim_dist = from_kmh(3);   ///< How far it stays below the limit.
  double speed_decrease = from_kmh(10);  ///< How much slower it goes than a leader that is too near.
  double safety_time = 3;                ///< The time to collision below which a leader is too near.
  double min_proximity_threshold = 10;   ///< The least distance that it looks ahead.
  double braking_distance = 5;           ///< The gap below which it makes an emergency stop.
  bool avoids_tailgaters = true;
};

Behavior behavior_of(BehaviorStyle style);

struct BehaviorOptions {
  BasicAgentOptions basic;  ///< Its target speed is not used: see `behavior.max_speed`.
  Behavior behavior;
};

struct ConstantVelocityOptions {
  BasicAgentOptions basic;
  double restart_time = infinity;   ///< Seconds from a collision until it holds its speed again.
  bool use_basic_behavior = false;  ///< Whether it drives as the basic agent meanwhile, or coasts.
};

struct AutopilotOptions {
  std::optional<double> speed;  ///< An upper bound in m/s; it keeps to the speed limit in any case.
  double headway = 1.2;         ///< Seconds behind the vehicle ahead, on top of `min_gap`.
  double min_gap = 2.5;         ///< Metres between bodies, at rest; never under 0.5.
  bool overtakes = true;        ///< Whether it changes lane to pass what is slow or stands in its way.

  /// These make an adversary of it.
  bool ignore_traffic_lights = false;
  bool ignore_stop_signs = false;
  bool ignore_speed_limits = false;  ///< It then drives at `speed`, if that is given.
  bool ignore_vehicles = false;      ///< It neither follows them nor gives way.
  bool ignore_walkers = false;

  double share_of_limit = 1;  ///< What it takes each speed limit for.
};

}  // namespace roadtest
