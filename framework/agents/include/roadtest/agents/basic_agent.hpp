#pragma once

#include <memory>
#include <optional>
#include <span>
#include <typeinfo>

#include "roadtest/agents/agent.hpp"
#include "roadtest/agents/detection.hpp"
#include "roadtest/agents/local_planner.hpp"
#include "roadtest/routing/route_planner.hpp"

namespace roadtest {

/// CARLA's basic agent. It follows its route, and brakes for a red light or a vehicle in its way.
/// It ignores walkers, yellow lights, stop signs and yield signs.
class BasicAgent : public Agent {
 public:
  BasicAgent(World& world, const AgentContext& context, const BasicAgentOptions& options = {});

  std::unique_ptr<Agent> clone() const override { return clone_exactly(*this); }
  Control run_step(World& world) override;
  void set_destination(World& world, Waypoint goal) override;
  void set_route(World& world, const Route& route) override;
  void set_speed(double speed) override { local_planner_.set_speed(speed); }
  void change_lane(World& world, const LaneChange& change) override;
  bool done() const override { return local_planner_.done(); }

  /// Follows these waypoints instead of a planned route.
  void set_global_plan(std::span<const RoutePoint> plan, const PlanOptions& options = {});

  LocalPlanner& local_planner() { return local_planner_; }
  const LocalPlanner& local_planner() const { return local_planner_; }

 protected:
  /// A copy of `agent`; null if it is of a subclass of `Kind`, which a copy would slice.
  template <class Kind>
  static std::unique_ptr<Agent> clone_exactly(const Kind& agent) {
    return typeid(agent) == typeid(Kind) ? std::make_unique<Kind>(agent) : nullptr;
  }

  ActorId vehicle() const { return vehicle_; }
  const BasicAgentOptions& options() const { return options_; }
  std::optional<DetectedObstacle> obstacle(const World& world, ObstacleQuery query) const;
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
