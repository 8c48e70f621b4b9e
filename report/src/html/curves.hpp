#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "roadtest/geometry/units.hpp"
#include "roadtest/geometry/vector.hpp"

/// Curves as few small whole numbers. page/decode.js reads them back.
namespace roadtest::html {

using Numbers = std::vector<std::int64_t>;

/// The indices of those points whose chords pass within `tolerance` of all the others, in each coordinate.
/// A point's first coordinate is what the rest depend on, and must ascend. Takes linear time.
template <std::size_t N>
std::vector<std::size_t> knots_of(std::span<const std::array<double, N>> points, double tolerance) {
  if (points.empty()) return {};
  std::vector<std::size_t> knots{0};
  // The slopes from the last knot that suit every point since.
  std::array<double, N> least{};
  std::array<double, N> most{};
  const auto narrow_to = [&](std::size_t index) {
    const std::array<double, N>& from = points[knots.back()];
    const double run = std::max(points[index][0] - from[0], 1e-9);
    const bool is_first = index == knots.back() + 1;
    for (std::size_t axis = 1; axis < N; ++axis) {
      const double slope = (points[index][axis] - from[axis]) / run;
      if (!is_first && (slope < least[axis] || slope > most[axis])) return false;
      least[axis] = std::max(is_first ? -infinity : least[axis], slope - tolerance / run);
      most[axis] = std::min(is_first ? infinity : most[axis], slope + tolerance / run);
    }
    return true;
  };
  for (std::size_t index = 1; index < points.size(); ++index) {
    if (narrow_to(index)) continue;
    knots.push_back(index - 1);
    narrow_to(index);
  }
  if (points.size() > 1) knots.push_back(points.size() - 1);
  return knots;
}

/// The nearest whole number of units, held to what JavaScript counts exactly.
std::int64_t in_units(double value, double unit);

/// Each coordinate of each knot in `units`, less that of the knot before.
template <std::size_t N>
Numbers steps_between_knots(std::span<const std::array<double, N>> points, double tolerance,
                            const std::array<double, N>& units) {
  Numbers steps;
  std::array<std::int64_t, N> last{};
  for (const std::size_t knot : knots_of(points, tolerance)) {
    for (std::size_t axis = 0; axis < N; ++axis) {
      const std::int64_t whole = in_units(points[knot][axis], units[axis]);
      steps.push_back(whole - last[axis]);
      last[axis] = whole;
    }
  }
  return steps;
}

/// A value for each Frame, as steps of index and value: one list for each stretch of finite values.
std::vector<Numbers> series_steps(std::span<const double> values, double tolerance, double unit);

/// A line as steps of x and y in centimetres, good to 3 cm.
Numbers line_steps(std::span<const Vec2> points);

}  // namespace roadtest::html
