#pragma once

#include <array>

#include "roadtest/geometry/vector.hpp"

namespace roadtest {

/// An upright box, turned about the vertical.
struct Box {
  Vec3 centre;
  Vec2 forward{1, 0};  ///< A unit vector.
  Vec3 half_size;      ///< Forward, right, up.
};

/// In plan view: front left, front right, rear right, rear left.
std::array<Vec2, 4> corners(const Box& box);

/// The middle of the front face, in plan view.
inline Vec2 front(const Box& box) { return box.centre.xy() + box.forward * box.half_size.x; }

/// How far the box reaches from its centre along the unit vector `axis`.
inline double half_extent_along(const Box& box, Vec2 axis) {
  return box.half_size.x * std::abs(dot(box.forward, axis)) +
         box.half_size.y * std::abs(cross(box.forward, axis));
}

/// The point of the box's footprint that is nearest to `point`: itself, when it is inside.
Vec2 nearest_point(const Box& box, Vec2 point);

/// The axis along which two footprints lie furthest apart, or overlap least.
struct Separation {
  Vec2 axis;   ///< A unit vector, from the first box toward the second.
  double gap;  ///< Negative by the depth of an overlap.
};
Separation separation(const Box& a, const Box& b);

/// Whether the boxes touch or overlap, in plan and in height.
bool touch(const Box& a, const Box& b);

/// The least distance between the boxes, or 0 when they touch.
double clearance(const Box& a, const Box& b);

/// When the boxes would first touch if both kept their velocities: 0 if they touch now, infinity if never.
double time_to_collision(const Box& a, Vec2 velocity_a, const Box& b, Vec2 velocity_b);

}  // namespace roadtest
