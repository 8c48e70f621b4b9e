#pragma once

#include <array>

#include "roadtest/base/id.hpp"
#include "roadtest/sensors/tag.hpp"

namespace roadtest {

/// The twelve classes of the CARLA paper, with the numbers of CARLA 0.8.
enum class PaperClass : std::uint8_t {
  unlabelled,
  building,
  fence,
  other,
  pedestrian,
  pole,
  lane_marking,
  road,
  sidewalk,
  vegetation,
  vehicle,
  wall,
  traffic_sign,
};

inline PaperClass paper_class_of(Tag tag) {
  using enum PaperClass;
  constexpr std::array<PaperClass, tag_count> by_tag{
      unlabelled,   road,       sidewalk, building,   wall,       fence,   pole,    traffic_sign,
      traffic_sign, vegetation, other,    unlabelled, pedestrian, vehicle, vehicle, vehicle,
      vehicle,      vehicle,    vehicle,  vehicle,    other,      other,   other,   other,
      lane_marking, other,      other,    other,      fence};
  return by_tag.at(index_of(tag));
}

}  // namespace roadtest
