#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include "roadtest/map/map.hpp"
#include "roadtest/model/frame.hpp"
#include "roadtest/model/lane_tracker.hpp"

/// Helpers for following actors from one Frame to the next.
namespace roadtest {

/// Times that differ by fewer seconds are equal, so that 3,600 steps of 0.05 s make 180 s.
inline constexpr double time_epsilon = 1e-9;

/// The horizontal speed, so that a car which CARLA drops onto the road counts as at rest.
inline double ground_speed(const ActorState& state) { return length(state.velocity.xy()); }

/// True if a move is too fast to have been driven, so the actor did not pass the points between. A move at
/// over 120 m/s was driven only if the actor's own speeds at its two ends bear it out.
inline bool teleported(Vec2 from, Vec2 to, double elapsed, double speed_before = 0, double speed_after = 0) {
  constexpr double top_speed = 120;
  constexpr double largest_speed_change =
      250;  // A larger one is the jump itself, differentiated by a logger.
  constexpr double headroom = 1.25;
  constexpr double noise = 1;
  const auto [slower, faster] = std::minmax(speed_before, speed_after);
  const double own_speed = faster - slower > largest_speed_change ? slower : faster;
  const double reach = std::max(top_speed, headroom * own_speed) * elapsed + noise;
  return distance_squared(from, to) > reach * reach;
}

/// Empty unless the event is a Collision of `actor`. The inner value is then the other actor, or empty for a
/// part of the map.
inline std::optional<std::optional<ActorId>> collision_partner(const Event& event, ActorId actor) {
  const auto* collision = std::get_if<Collision>(&event.what);
  if (collision == nullptr || (event.actor != actor && collision->other != actor)) return std::nullopt;
  return std::make_optional(event.actor == actor ? collision->other : event.actor);
}

/// A value for each actor, default-constructed on first access.
template <class Value>
class PerActor {
 public:
  Value& operator[](ActorId id) {
    if (index_of(id) >= values_.size()) values_.resize(index_of(id) + 1);
    return values_[index_of(id)];
  }

 private:
  std::vector<Value> values_;
};

}  // namespace roadtest
