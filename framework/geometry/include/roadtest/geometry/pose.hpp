#pragma once

#include "roadtest/geometry/vector.hpp"

namespace roadtest {

struct Pose {
  Vec3 position;
  double yaw = 0;    ///< Radians from the x axis; it grows in a right turn.
  double pitch = 0;  ///< Radians; negative uphill.

  bool operator==(const Pose&) const = default;
};

enum class Side { left, right };

constexpr Side opposite(Side side) { return side == Side::left ? Side::right : Side::left; }

}  // namespace roadtest
