#pragma once

#include <memory>

#include "roadtest/agents/basic_agent.hpp"

namespace roadtest {

/// CARLA's behavior agent. It keeps below the limit, follows cars, stops for red lights and walkers, slows
/// for turns, and moves away from a tailgater.
class BehaviorAgent : public BasicAgent {
 public:
  BehaviorAgent(World& world, const AgentContext& context, const BehaviorOptions& options = {});

  std::unique_ptr<Agent> clone() const override { return clone_exactly(*this); }
  Control run_step(World& world) override;
  /// Sets the top speed, in m/s; the speed limit still applies.
  void set_speed(double speed) override { behavior_.max_speed = speed; }

 private:
  ObstacleQuery query(ActorKind kind, double limit) const;
  double gap_to(const World& world, const DetectedObstacle& obstacle) const;
  double following_speed(const World& world, const DetectedObstacle& leader) const;
  bool turn_is_near(const Map& map, double limit) const;
  void avoid_tailgater(World& world, double limit);

  Behavior behavior_;
  int tailgate_pause_ = 0;  ///< Ticks until the agent may next change lane for a tailgater.
};

}  // namespace roadtest
