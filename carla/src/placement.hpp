#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "roadtest/model/actor.hpp"
#include "roadtest/model/quirks.hpp"
#include "roadtest/model/sensor_spec.hpp"
#include "roadtest/model/town_view.hpp"

namespace roadtest::carla {

/// Throws InputError unless every value is finite, and within the limit on a map's coordinates.
void require_valid(const Mount& transform);

/// Throws InputError for a speed above the limit on a scenario's.
void require_speed(Vec3 velocity);

/// True if each field of a structure of doubles is finite.
template <class Numbers>
bool are_finite(const Numbers& numbers) {
  return std::ranges::all_of(std::bit_cast<std::array<double, sizeof(Numbers) / sizeof(double)>>(numbers),
                             [](double value) { return std::isfinite(value); });
}

inline Pose pose_of(const Mount& transform) { return {transform.position, transform.yaw}; }

inline constexpr double half_height_of_flat_prop = 0.1;

/// True if a body that is put here is no part of the simulation. Scenarios park the actors that they do not
/// need yet far under the map, and scatter flat props for cars to drive over. Only with CARLA's physics is a
/// prop fixed, so that a flat one would stop a car.
bool is_set_aside(const TownView& town, const Quirks& quirks, ActorKind kind, Vec3 half_size, Vec3 position);

}  // namespace roadtest::carla
