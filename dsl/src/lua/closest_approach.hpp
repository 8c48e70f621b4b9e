#pragma once

#include <vector>

#include "roadtest/model/frame.hpp"

namespace roadtest::dsl {

/// Measures between two actors without missing a near miss between two Frames. If the actors came nearer
/// during the last step than at either of its ends, the answer is that least distance, and else the present
/// one.
class ClosestApproach {
 public:
  /// Call with each Frame, before measuring on it.
  void observe(const Frame& frame);

  double between_bodies(const Frame& frame, ActorId a, ActorId b) const { return between(frame, a, b, true); }
  double between_centres(const Frame& frame, ActorId a, ActorId b) const {
    return between(frame, a, b, false);
  }

 private:
  struct Snapshot {
    double time = 0;
    std::vector<ActorState> actors;
  };

  double between(const Frame& frame, ActorId a, ActorId b, bool with_sizes) const;
  bool moved_continuously(ActorId actor) const;

  Snapshot before_;
  Snapshot now_;
};

}  // namespace roadtest::dsl
