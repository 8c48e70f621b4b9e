#pragma once

#include <array>

#include "roadtest/geometry/vector.hpp"

namespace roadtest {

/// An oriented bounding box that is rotated only about the vertical axis.
struct Box {
  Vec3 centre;
  Vec2 forward{1, 0};  ///< A unit vector.
  Vec3 half_size;      ///< Half the length, width and height.
};

/// The corners in plan view: front left, front right, rear right, rear left.
std::array<Vec2, 4> corners(const Box& box);

/// The middle of the front face, in plan view.
inline Vec2 front(const Box& box) { return box.centre.xy() + box.forward * box.half_size.x; }

/// Half the length of the box's projection onto the unit vector `axis`.
inline double half_extent_along(const Box& box, Vec2 axis) {
  return box.half_size.x * std::abs(dot(box.forward, axis)) +
         box.half_size.y * std::abs(cross(box.forward, axis));
}

/// The point of the box's footprint that is nearest to `point`; `point` itself if it is inside.
Vec2 nearest_point(const Box& box, Vec2 point);

/// The result of a separating axis test: the axis with the largest gap between two footprints.
struct Separation {
  Vec2 axis;   ///< A unit vector, from the first box toward the second.
  double gap;  ///< The gap along `axis`; for an overlap, minus the penetration depth.
};
Separation separation(const Box& a, const Box& b);

/// Whether the boxes touch or overlap, in plan and in height.
bool touch(const Box& a, const Box& b);

/// The least distance between the boxes, or 0 when they touch.
double clearance(const Box& a, const Box& b);

/// Seconds until the boxes touch at constant velocities: 0 if they touch now, infinity if they never will.
double time_to_collision(const Box& a, Vec2 velocity_a, const Box& b, Vec2 velocity_b);

}  // namespace roadtest
