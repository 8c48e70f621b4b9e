#pragma once

#include <optional>

#include "roadtest/agents/basic_agent.hpp"

namespace roadtest {

struct ConstantVelocityOptions {
  BasicAgentOptions basic;
  double restart_time = infinity;   ///< Seconds from a collision until it holds its speed again.
  bool use_basic_behavior = false;  ///< Whether it drives as the basic agent meanwhile, or coasts.
};

/// CARLA's constant-velocity agent. The world holds its speed: the target, that of a vehicle in its way, or
/// 0 at a red light. A collision ends that, and so does the end of its route.
class ConstantVelocityAgent : public BasicAgent {
 public:
  ConstantVelocityAgent(World& world, const AgentContext& context,
                        const ConstantVelocityOptions& options = {});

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
