#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "roadtest/geometry/polygon.hpp"

/// Convex polygons in plan view. Corners wind clockwise, seen from above, and each has a height.
namespace roadtest::walkers {

/// The convex hull in plan view; empty if the points enclose almost no area.
std::vector<Vec3> convex_hull(std::span<const Vec3> points);

/// The mean of the corners.
Vec3 centre_of(std::span<const Vec3> corners);

/// A part of a segment, as fractions of the segment's length.
struct Interval {
  double low = 0;
  double high = 1;

  /// Clips the interval to where a linear function, `at_start` at 0 and `at_end` at 1, is not negative.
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
  /// Negative if the interval is empty.
  double size() const { return high - low; }
};

/// The part of a segment that lies on the polygon.
Interval clip(const Segment& segment, std::span<const Vec3> corners);

}  // namespace roadtest::walkers
