#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include "roadtest/geometry/sweep.hpp"
#include "roadtest/map/map.hpp"
#include "roadtest/model/frame.hpp"
#include "roadtest/model/lane_tracker.hpp"

/// Helpers for following actors from one Frame to the next.
namespace roadtest {

/// Times that differ by fewer seconds are equal, so that 3,600 steps of 0.05 s make 180 s.
inline constexpr double time_epsilon = 1e-9;

/// The horizontal speed, so that a car which CARLA drops onto the road counts as at rest.
inline double ground_speed(const ActorState& state) { return length(state.velocity.xy()); }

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
