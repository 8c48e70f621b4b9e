#pragma once

#include <memory>
#include <optional>

#include "roadtest/agents/basic_agent.hpp"

namespace roadtest {

/// CARLA's constant-velocity agent. The world holds the vehicle at the target speed, at its leader's speed,
/// or at 0 for a red light, until a collision or the end of the route.
class ConstantVelocityAgent : public BasicAgent {
 public:
  ConstantVelocityAgent(World& world, const AgentContext& context,
                        const ConstantVelocityOptions& options = {});

  std::unique_ptr<Agent> clone() const override { return clone_exactly(*this); }
  Control run_step(World& world) override;
  void set_speed(double speed) override;

 private:
  double speed_to_hold(const World& world);

  double target_speed_;
  double restart_time_;
  bool use_basic_behavior_;
  std::optional<double> collided_at_;
};

}  // namespace roadtest
