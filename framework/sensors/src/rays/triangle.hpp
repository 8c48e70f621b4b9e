#pragma once

#include <array>

#include "rays/bundle.hpp"

namespace roadtest::rays {

using Corners = std::array<Vec3, 3>;

/// Points to the triangle's front, and is as long as twice its area.
inline Vec3 area_normal(const Corners& corners) {
  return cross(corners[1] - corners[0], corners[2] - corners[0]);
}

/// Offers `hits` each ray's contact with a triangle whose front faces the bundle's origin. The corners are
/// relative to that origin.
void intersect(const Bundle& bundle, const Corners& corners, TriangleId id, NearestHits& hits);

}  // namespace roadtest::rays
