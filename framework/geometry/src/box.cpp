#include "roadtest/geometry/box.hpp"

#include <algorithm>

#include "roadtest/geometry/units.hpp"

namespace roadtest {
namespace {

/// By the separating axis theorem, two rectangles are disjoint only if one of these axes separates them.
std::array<Vec2, 4> separating_axes(const Box& a, const Box& b) {
  return {a.forward, right_of(a.forward), b.forward, right_of(b.forward)};
}

double vertical_gap(const Box& a, const Box& b) {
  return std::abs(a.centre.z - b.centre.z) - a.half_size.z - b.half_size.z;
}

double least_corner_distance_squared(const Box& from, const Box& to) {
  double least = infinity;
  for (const Vec2 corner : corners(from))
    least = std::min(least, distance_squared(corner, nearest_point(to, corner)));
  return least;
}

}  // namespace

std::array<Vec2, 4> corners(const Box& box) {
  const Vec2 centre = box.centre.xy();
  const Vec2 ahead = box.forward * box.half_size.x;
  const Vec2 right = right_of(box.forward) * box.half_size.y;
  return {centre + ahead - right, centre + ahead + right, centre - ahead + right, centre - ahead - right};
}

Vec2 nearest_point(const Box& box, Vec2 point) {
  const Vec2 offset = point - box.centre.xy();
  const Vec2 local{std::clamp(dot(box.forward, offset), -box.half_size.x, box.half_size.x),
                   std::clamp(cross(box.forward, offset), -box.half_size.y, box.half_size.y)};
  return box.centre.xy() + rotated(local, box.forward);
}

Separation separation(const Box& a, const Box& b) {
  const Vec2 offset = b.centre.xy() - a.centre.xy();
  Separation widest{.axis = a.forward, .gap = -infinity};
  for (const Vec2 axis : separating_axes(a, b)) {
    const double along = dot(offset, axis);
    const double gap = std::abs(along) - half_extent_along(a, axis) - half_extent_along(b, axis);
    if (gap > widest.gap) widest = {.axis = along < 0 ? -axis : axis, .gap = gap};
  }
  return widest;
}

bool touch(const Box& a, const Box& b) { return vertical_gap(a, b) <= 0 && separation(a, b).gap <= 0; }

double clearance(const Box& a, const Box& b) {
  const double vertical = std::max(0.0, vertical_gap(a, b));
  if (separation(a, b).gap <= 0) return vertical;
  const double plan_squared =
      std::min(least_corner_distance_squared(a, b), least_corner_distance_squared(b, a));
  return std::sqrt(plan_squared + vertical * vertical);
}

double time_to_collision(const Box& a, Vec2 velocity_a, const Box& b, Vec2 velocity_b) {
  if (vertical_gap(a, b) > 0) return infinity;
  double first = 0;
  double last = infinity;
  for (const Vec2 axis : separating_axes(a, b)) {
    const double offset = dot(b.centre.xy() - a.centre.xy(), axis);
    const double extent = half_extent_along(a, axis) + half_extent_along(b, axis);
    const double speed = dot(velocity_b - velocity_a, axis);
    if (speed == 0) {
      if (std::abs(offset) > extent) return infinity;
      continue;
    }
    const double one_side = (-extent - offset) / speed;
    const double other_side = (extent - offset) / speed;
    first = std::max(first, std::min(one_side, other_side));
    last = std::min(last, std::max(one_side, other_side));
  }
  return first <= last ? first : infinity;
}

}  // namespace roadtest
