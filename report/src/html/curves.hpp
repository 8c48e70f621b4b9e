#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "roadtest/geometry/units.hpp"
#include "roadtest/geometry/vector.hpp"

/// Compresses curves: piecewise-linear simplification, quantisation and delta encoding. page/decode.js
/// decodes them.
namespace roadtest::html {

using Numbers = std::vector<std::int64_t>;

/// Simplifies a polyline in linear time. Returns the indices of knots whose chords pass within `tolerance` of
/// every other point, in each coordinate. The first coordinate is the independent variable, and must ascend.
template <std::size_t N>
std::vector<std::size_t> knots_of(std::span<const std::array<double, N>> points, double tolerance) {
  if (points.empty()) return {};
  std::vector<std::size_t> knots{0};
  // The range of slopes from the last knot that keep every later point within tolerance.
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

/// `value / unit`, rounded, and clamped to the integers that JavaScript represents exactly.
std::int64_t in_units(double value, double unit);

/// Simplifies a polyline, and returns each knot's coordinates in `units`, as differences from the previous
/// knot.
template <std::size_t N>
Numbers knot_deltas(std::span<const std::array<double, N>> points, double tolerance,
                    const std::array<double, N>& units) {
  Numbers deltas;
  std::array<std::int64_t, N> last{};
  for (const std::size_t knot : knots_of(points, tolerance)) {
    for (std::size_t axis = 0; axis < N; ++axis) {
      const std::int64_t whole = in_units(points[knot][axis], units[axis]);
      deltas.push_back(whole - last[axis]);
      last[axis] = whole;
    }
  }
  return deltas;
}

/// Encodes one value per Frame as deltas of (index, value), with one list for each run of finite values.
std::vector<Numbers> series_deltas(std::span<const double> values, double tolerance, double unit);

/// Encodes a polyline as deltas of x and y in centimetres, accurate to 3 cm.
Numbers line_deltas(std::span<const Vec2> points);

}  // namespace roadtest::html
