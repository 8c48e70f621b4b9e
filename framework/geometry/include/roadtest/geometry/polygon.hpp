#pragma once

#include <optional>
#include <span>

#include "roadtest/geometry/vector.hpp"

/// Segments and polygons in plan view. A polygon is a list of corners, with either winding.
namespace roadtest {

struct Segment {
  Vec2 from;
  Vec2 to;
};

/// Where the segment is nearest to `point`, as a fraction of its length from 0 to 1.
double nearest_fraction(const Segment& segment, Vec2 point);

double distance(const Segment& segment, Vec2 point);

/// Where `path` intersects `line`, as a fraction of `path` from 0 to 1. Parallel segments do not intersect.
std::optional<double> crossing(const Segment& path, const Segment& line);

/// A point-in-polygon test by the even-odd rule, so the polygon may be concave.
bool contains(std::span<const Vec2> polygon, Vec2 point);

/// The distance from `point` to the polygon's outline, or 0 if it is inside.
double distance(std::span<const Vec2> polygon, Vec2 point);

/// The area is positive when the corners wind clockwise, seen from above.
double signed_area(std::span<const Vec2> polygon);

}  // namespace roadtest
