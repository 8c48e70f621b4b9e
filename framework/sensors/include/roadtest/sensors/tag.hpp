#pragma once

#include <cstddef>
#include <cstdint>

#include "roadtest/model/appearance.hpp"

namespace roadtest {

/// A semantic class, with the number of CARLA's `CityObjectLabel`.
enum class Tag : std::uint8_t {
  none,
  road,
  sidewalk,
  building,
  wall,
  fence,
  pole,
  traffic_light,
  traffic_sign,
  vegetation,
  terrain,
  sky,
  pedestrian,
  rider,
  car,
  truck,
  bus,
  train,
  motorcycle,
  bicycle,
  static_object,
  dynamic_object,
  other,
  water,
  road_line,
  ground,
  bridge,
  rail_track,
  guard_rail,
};
inline constexpr std::size_t tag_count = 29;

/// The tag's colour in the CityScapes palette.
Colour colour_of(Tag tag);

}  // namespace roadtest
