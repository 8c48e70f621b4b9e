#pragma once

#include <cstdint>

#include "roadtest/agents/basic_agent.hpp"

namespace roadtest {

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

/// CARLA's behavior agent. It keeps below the limit, follows cars, stops for red lights and walkers, slows
/// for turns, and moves away from a tailgater.
class BehaviorAgent : public BasicAgent {
 public:
  BehaviorAgent(World& world, const AgentContext& context, const BehaviorOptions& options = {});

  Control run_step(World& world) override;
  /// Sets its top speed; the limit still applies.
  void set_speed(double speed) override { behavior_.max_speed = speed; }

 private:
  Lookout lookout(ActorKind kind, double limit) const;
  double gap_to(const World& world, const Obstacle& obstacle) const;
  double following_speed(const World& world, const Obstacle& leader) const;
  bool turn_is_near(const Map& map, double limit) const;
  void avoid_tailgater(World& world, double limit);

  Behavior behavior_;
  int tailgate_pause_ = 0;  ///< In steps.
};

}  // namespace roadtest
