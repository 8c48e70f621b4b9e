#pragma once

#include <optional>

#include "motion.hpp"

namespace roadtest {

/// Follows the actors' latest goals.
class GoalTracker {
 public:
  /// Call with each Frame.
  void observe(const Frame& frame);

  std::optional<Vec2> goal(ActorId actor);
  /// True if the actor is at its goal, and has driven there since it was given that goal.
  bool has_finished(const Frame& frame, ActorId actor);

 private:
  struct Goal {
    Vec3 position;
    double furthest = 0;  ///< The greatest distance that the actor has had from it.
  };

  PerActor<std::optional<Goal>> goals_;
  std::vector<ActorId> sent_;  ///< The actors that have a goal.
};

/// Times the standstills of vehicles. Standing at a goal that the vehicle drove to is no standstill.
class StandstillTimer {
 public:
  /// A vehicle stands while it is slower than `speed`.
  explicit StandstillTimer(double speed) : speed_(speed) {}

  /// Call with each Frame, before `read`.
  void begin(const Frame& frame) { goals_.observe(frame); }
  /// Seconds for which the vehicle has stood; nothing if it does not stand. Call for each Frame.
  std::optional<double> read(const Frame& frame, ActorId vehicle);

 private:
  double speed_;
  GoalTracker goals_;
  PerActor<std::optional<double>> since_;
};

}  // namespace roadtest
