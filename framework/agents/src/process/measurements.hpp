#pragma once

#include "roadtest/model/lane_tracker.hpp"
#include "roadtest/world/world.hpp"

namespace roadtest::process {

/// The measurements of its own vehicle that the CoRL 2017 paper gives an agent, besides pose and speed.
class Measurements {
 public:
  Measurements(const World& world, ActorId vehicle)
      : vehicle_(vehicle), velocity_(world.frame().state(vehicle).velocity.xy()), tick_(world.frame().tick) {}

  /// Call once per tick, before reading the measurements.
  void update(const World& world);

  /// The mean acceleration over the last tick, in m/s^2: x is forward and y is right.
  Vec2 acceleration() const { return acceleration_; }

  /// Collision impulses summed since the start, in N s, by the kind of the other body.
  struct Impulses {
    double vehicles = 0;
    double walkers = 0;
    double other = 0;
  };
  const Impulses& impulses() const { return impulses_; }

  /// The shares of the vehicle's footprint on each wrong surface, from 0 to 1.
  struct Shares {
    double opposite_lane = 0;
    double sidewalk = 0;
  };
  const Shares& shares() const { return shares_; }

 private:
  ActorId vehicle_;
  Vec2 velocity_;
  std::int64_t tick_;
  Vec2 acceleration_;
  Impulses impulses_;
  Shares shares_;
  LaneTracker lanes_;
};

}  // namespace roadtest::process
