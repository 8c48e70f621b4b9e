#include "html/curves.hpp"

#include <cmath>

namespace roadtest::html {

std::int64_t in_units(double value, double unit) {
  constexpr double largest = 1e15;
  return std::llround(std::clamp(value / unit, -largest, largest));
}

std::vector<Numbers> series_deltas(std::span<const double> values, double tolerance, double unit) {
  std::vector<Numbers> stretches;
  std::vector<std::array<double, 2>> stretch;
  for (std::size_t index = 0; index <= values.size(); ++index) {
    if (index < values.size() && std::isfinite(values[index])) {
      stretch.push_back({static_cast<double>(index), values[index]});
    } else if (!stretch.empty()) {
      stretches.push_back(knot_deltas<2>(stretch, tolerance, {1, unit}));
      stretch.clear();
    }
  }
  return stretches;
}

Numbers line_deltas(std::span<const Vec2> points) {
  std::vector<std::array<double, 3>> along;
  for (std::size_t i = 0; i < points.size(); ++i) {
    const double so_far = i == 0 ? 0 : along.back()[0] + distance(points[i - 1], points[i]);
    along.push_back({so_far, points[i].x, points[i].y});
  }
  const Numbers with_distances = knot_deltas<3>(along, 0.02, {1, 0.01, 0.01});
  Numbers deltas;
  for (std::size_t i = 0; i < with_distances.size(); ++i) {
    if (i % 3 != 0) deltas.push_back(with_distances[i]);
  }
  return deltas;
}

}  // namespace roadtest::html
