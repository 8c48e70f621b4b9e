#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "roadtest/geometry/polygon.hpp"

/// Convex polygons in plan view, whose corners go round to the right and carry a height.
namespace roadtest::walkers {

/// Empty when the points enclose next to no area.
std::vector<Vec3> convex_hull(std::span<const Vec3> points);

/// The mean of the corners.
Vec3 centre_of(std::span<const Vec3> corners);

/// A part of a segment, as shares of its length.
struct Interval {
  double low = 0;
  double high = 1;

  /// Keeps the part where a quantity that runs linearly from `at_start` to `at_end` is not negative.
  void keep_where_positive(double at_start, double at_end) {
    if (at_start >= 0 && at_end >= 0) return;
    if (at_start < 0 && at_end < 0) {
      high = -1;
      return;
    }
    const double zero = at_start / (at_start - at_end);
    if (at_start < 0) low = std::max(low, zero);
    if (at_end < 0) high = std::min(high, zero);
  }
  /// Negative when nothing is left.
  double size() const { return high - low; }
};

/// The part of a segment that lies on the polygon.
Interval clip(const Segment& segment, std::span<const Vec3> corners);

}  // namespace roadtest::walkers
