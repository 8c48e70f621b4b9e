#pragma once

#include <algorithm>
#include <array>
#include <cmath>

#include "roadtest/geometry/units.hpp"
#include "roadtest/geometry/vector.hpp"

/// Scan conversion in homogeneous coordinates (Olano and Greer), which needs no clipping. A vertex (x, y, z)
/// lies at the pixel (x / z, y / z), and pixel centres have whole coordinates.
namespace roadtest::camera {

/// Pixels from (`left`, `top`) up to, but without, (`right`, `bottom`).
struct PixelRect {
  int left = 0, top = 0, right = 0, bottom = 0;

  bool empty() const { return left >= right || top >= bottom; }
};

/// An edge takes in pixel centres this near to it, so that rounding leaves no crack between two meshes.
inline constexpr double edge_tolerance = 1e-6;

/// The first pixel from `low` to `high` whose centre is at or after `at`.
[[gnu::always_inline]] inline int first_pixel(double at, int low, int high) {
  return high - static_cast<int>(std::min<double>(std::max(0.0, high - at + edge_tolerance), high - low));
}

/// One past the last pixel from `low` to `high` whose centre is at or before `at`.
[[gnu::always_inline]] inline int end_pixel(double at, int low, int high) {
  return low + static_cast<int>(std::min<double>(std::max(0.0, at - low + 1 + edge_tolerance), high - low));
}

/// The pixels of `within` whose centres lie between two corners.
[[gnu::always_inline]] inline PixelRect pixels_between(Vec2 low, Vec2 high, const PixelRect& within) {
  return {first_pixel(low.x, within.left, within.right), first_pixel(low.y, within.top, within.bottom),
          end_pixel(high.x, within.left, within.right), end_pixel(high.y, within.top, within.bottom)};
}

/// A triangle's three edge functions, each as (a, b, c) of a x + b y + c. If `determinant` is positive, all
/// three are positive inside the triangle.
struct ScreenTriangle {
  std::array<Vec3, 3> edges;
  double determinant;

  [[gnu::always_inline]] ScreenTriangle(Vec3 a, Vec3 b, Vec3 c)
      : edges{cross(b, c), cross(c, a), cross(a, b)}, determinant(dot(a, edges[0])) {}

  /// The function of the pixel that interpolates the corners' values, divided by z.
  [[gnu::always_inline]] Vec3 plane(double at_a, double at_b, double at_c) const {
    return (edges[0] * at_a + edges[1] * at_b + edges[2] * at_c) * (1 / determinant);
  }

  /// Calls `fill(y, left, right)` for each row's span of covered pixels within `rect`.
  template <class Fill>
  [[gnu::always_inline]] void scan(const PixelRect& rect, const Fill& fill) const {
    constexpr double flat = 1e-12;
    std::array<Vec2, 3> bounds;  // Each edge as x = bound.x y + bound.y.
    std::array<bool, 3> is_left{};
    for (std::size_t i = 0; i < 3; ++i) {
      const Vec3 edge = edges[i];
      // A level edge gets the least of slopes, which puts its bound far to one side of each row.
      const double least_slope = flat * (std::abs(edge.y) + std::abs(edge.z));
      const double across = std::abs(edge.x) > least_slope ? edge.x : std::max(least_slope, flat * flat);
      const double lenience = edge_tolerance * std::abs(edge.y);
      bounds[i] = Vec2{edge.y, edge.z + lenience} * (-1 / across);
      is_left[i] = across > 0;
    }
    for (int y = rect.top; y < rect.bottom; ++y) {
      double from = -infinity;
      double to = infinity;
      for (std::size_t i = 0; i < 3; ++i) {
        const double x = bounds[i].x * y + bounds[i].y;
        from = is_left[i] ? std::max(from, x) : from;
        to = is_left[i] ? to : std::min(to, x);
      }
      const int left = first_pixel(from, rect.left, rect.right);
      const int right = end_pixel(to, rect.left, rect.right);
      if (left < right) fill(y, left, right);
    }
  }
};

/// A plane's values along one row of pixels, counted from the row's `left` so that floats keep their digits.
struct RowValues {
  float first;
  float step;

  [[gnu::always_inline]] RowValues(Vec3 plane, int y, int left)
      : first(static_cast<float>(plane.x * left + plane.y * y + plane.z)),
        step(static_cast<float>(plane.x)) {}
  [[gnu::always_inline]] float at(int offset) const { return first + step * static_cast<float>(offset); }
};

}  // namespace roadtest::camera
