#pragma once

#include <optional>

#include "motion.hpp"
#include "roadtest/model/verdict.hpp"

namespace roadtest {

/// An actor counts as having moved once it is this many metres from where it was, which is more than noise.
inline constexpr double least_move = 0.5;

/// Tells whether any of the vehicles that a rule of motion judges has moved.
class MovementDetector {
 public:
  /// Call for each judged vehicle in each Frame.
  void observe(const Frame& frame, ActorId vehicle) {
    if (has_moved_ || !frame.state(vehicle).present) return;
    const Vec2 position = frame.state(vehicle).pose.position.xy();
    std::optional<Vec2>& start = starts_[vehicle];
    if (!start) start = position;
    has_moved_ = distance(*start, position) > least_move;
  }

  /// The verdict, marked as not exercised if it is a pass and no vehicle has moved.
  Verdict qualified(Verdict verdict) const {
    if (!verdict.passed || has_moved_) return verdict;
    verdict.exercised = false;
    verdict.message += ", but never moved";
    return verdict;
  }

 private:
  PerActor<std::optional<Vec2>> starts_;
  bool has_moved_ = false;
};

}  // namespace roadtest
