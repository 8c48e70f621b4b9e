#pragma once

#include <optional>
#include <span>

#include "roadtest/geometry/vector.hpp"

/// Segments and polygons in plan view. A polygon is its corners in either order.
namespace roadtest {

struct Segment {
  Vec2 from;
  Vec2 to;
};

/// How far along the segment, from 0 to 1, its nearest point to `point` lies.
double nearest_fraction(const Segment& segment, Vec2 point);

double distance(const Segment& segment, Vec2 point);

/// How far along `path`, from 0 to 1, it meets `line`. Parallel segments do not meet.
std::optional<double> crossing(const Segment& path, const Segment& line);

/// By the even-odd rule, so the outline may be concave.
bool contains(std::span<const Vec2> polygon, Vec2 point);

/// To the outline, or 0 inside.
double distance(std::span<const Vec2> polygon, Vec2 point);

/// Positive when the corners go round to the right.
double signed_area(std::span<const Vec2> polygon);

}  // namespace roadtest
