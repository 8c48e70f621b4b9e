#pragma once

#include <optional>
#include <span>

#include "roadtest/agents/agent.hpp"
#include "roadtest/agents/detection.hpp"
#include "roadtest/agents/local_planner.hpp"
#include "roadtest/routing/route_planner.hpp"

namespace roadtest {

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

/// CARLA's basic agent. It follows its route, and brakes for a red light or a vehicle in its way.
/// It ignores walkers, yellow lights, stop signs and yield signs.
class BasicAgent : public Agent {
 public:
  BasicAgent(World& world, const AgentContext& context, const BasicAgentOptions& options = {});

  Control run_step(World& world) override;
  void set_destination(World& world, Waypoint goal) override;
  void set_route(World& world, const Route& route) override;
  void set_speed(double speed) override { local_planner_.set_speed(speed); }
  void change_lane(World& world, const LaneChange& change) override;
  bool done() const override { return local_planner_.done(); }

  /// Follows these points in place of a route of its own.
  void set_global_plan(std::span<const RoutePoint> plan, const PlanOptions& options = {});

  LocalPlanner& local_planner() { return local_planner_; }
  const LocalPlanner& local_planner() const { return local_planner_; }

 protected:
  ActorId vehicle() const { return vehicle_; }
  const BasicAgentOptions& options() const { return options_; }
  std::optional<Obstacle> obstacle(const World& world, Lookout lookout) const;
  bool at_red_light(const World& world, double range);

 private:
  ActorId vehicle_;
  BasicAgentOptions options_;
  LocalPlanner local_planner_;
  RoutePlanner route_planner_;
  RedLightDetector red_lights_;
  std::optional<Waypoint> goal_;
};

}  // namespace roadtest
