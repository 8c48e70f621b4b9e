#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "roadtest/geometry/units.hpp"
#include "roadtest/geometry/vector.hpp"

/// Tests of one triangle, whose corners are relative to a ray's origin. Each gives the distance along the
/// ray, which is infinite for a miss.
namespace roadtest::rays {

using Corners = std::array<Vec3, 3>;

/// Points to the triangle's front, and is as long as twice its area.
inline Vec3 area_normal(const Corners& corners) {
  return cross(corners[1] - corners[0], corners[2] - corners[0]);
}

/// The watertight test of Woop, Benthin and Wald (2013). It shears space so that the ray runs along an axis.
/// Two triangles then compute the same edge function for the edge that they share, with opposite signs.
class RayTest {
 public:
  explicit RayTest(Vec3 direction) {
    const Vec3 size{std::abs(direction.x), std::abs(direction.y), std::abs(direction.z)};
    if (size.x >= size.y && size.x >= size.z) {
      axes_ = {&Vec3::y, &Vec3::z, &Vec3::x};
    } else if (size.y >= size.z) {
      axes_ = {&Vec3::z, &Vec3::x, &Vec3::y};
    }
    if (direction.*axes_[2] > 0) std::swap(axes_[0], axes_[1]);  // Fronts then wind anticlockwise.
    scale_ = 1 / direction.*axes_[2];
    shear_ = Vec2{direction.*axes_[0], direction.*axes_[1]} * scale_;
  }

  double operator()(const Corners& corners) const {
    const auto depth = [&](std::size_t i) { return corners[i].*axes_[2]; };
    const auto sheared = [&](std::size_t i) {
      return Vec2{corners[i].*axes_[0], corners[i].*axes_[1]} - shear_ * depth(i);
    };
    const std::array flat{sheared(0), sheared(1), sheared(2)};
    const double u = cross(flat[1], flat[2]);
    const double v = cross(flat[2], flat[0]);
    const double w = cross(flat[0], flat[1]);
    if (std::min(u, std::min(v, w)) < 0 || u + v + w == 0) return infinity;
    const double distance = (u * depth(0) + v * depth(1) + w * depth(2)) * scale_ / (u + v + w);
    if (distance >= 0) return distance;
    return infinity;
  }

 private:
  std::array<double Vec3::*, 3> axes_{&Vec3::x, &Vec3::y, &Vec3::z};  ///< The last is nearest to the ray's.
  Vec2 shear_;
  double scale_;
};

/// How far a sphere's centre moves until the sphere touches a triangle whose front faces the start.
struct SphereTest {
  Vec3 direction;
  double radius;

  double operator()(const Corners& corners) const;
};

}  // namespace roadtest::rays
