#pragma once

#include "roadtest/world/world.hpp"

namespace roadtest::process {

/// What CARLA's first paper gives a driver to know of its own vehicle, beside its pose and speed.
class Measurements {
 public:
  Measurements(const World& world, ActorId vehicle)
      : vehicle_(vehicle), velocity_(world.frame().state(vehicle).velocity.xy()), tick_(world.frame().tick) {}

  /// Call it once a tick.
  void update(const World& world);

  /// Forward and to the right, over the last tick.
  Vec2 acceleration() const { return acceleration_; }

  /// Sums since the start, in N s.
  struct Impulses {
    double vehicles = 0;
    double walkers = 0;
    double other = 0;
  };
  const Impulses& impulses() const { return impulses_; }

  /// Shares of the footprint, from 0 to 1.
  struct Shares {
    double opposite_lane = 0;
    double sidewalk = 0;
  };
  Shares shares(const World& world) const;

 private:
  ActorId vehicle_;
  Vec2 velocity_;
  std::int64_t tick_;
  Vec2 acceleration_;
  Impulses impulses_;
};

}  // namespace roadtest::process
