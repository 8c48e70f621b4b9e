#include "roadtest/geometry/polygon.hpp"

#include <algorithm>

#include "roadtest/geometry/units.hpp"

namespace roadtest {
namespace {

Segment edge(std::span<const Vec2> polygon, std::size_t i) {
  return {polygon[i], polygon[i + 1 < polygon.size() ? i + 1 : 0]};
}

}  // namespace

double nearest_fraction(const Segment& segment, Vec2 point) {
  const Vec2 along = segment.to - segment.from;
  const double length_squared = dot(along, along);
  return length_squared > 0 ? std::clamp(dot(point - segment.from, along) / length_squared, 0.0, 1.0) : 0.0;
}

double distance(const Segment& segment, Vec2 point) {
  return distance(point, lerp(segment.from, segment.to, nearest_fraction(segment, point)));
}

std::optional<double> crossing(const Segment& path, const Segment& line) {
  const Vec2 along_path = path.to - path.from;
  const Vec2 along_line = line.to - line.from;
  const double determinant = cross(along_path, along_line);
  if (determinant == 0) return std::nullopt;
  const double on_path = cross(line.from - path.from, along_line) / determinant;
  const double on_line = cross(line.from - path.from, along_path) / determinant;
  if (on_path < 0 || on_path > 1 || on_line < 0 || on_line > 1) return std::nullopt;
  return on_path;
}

bool contains(std::span<const Vec2> polygon, Vec2 point) {
  bool inside = false;
  for (std::size_t i = 0; i < polygon.size(); ++i) {
    const auto [a, b] = edge(polygon, i);
    if ((a.y > point.y) == (b.y > point.y)) continue;
    if (point.x < a.x + (point.y - a.y) / (b.y - a.y) * (b.x - a.x)) inside = !inside;
  }
  return inside;
}

double distance(std::span<const Vec2> polygon, Vec2 point) {
  if (contains(polygon, point)) return 0;
  double least = infinity;
  for (std::size_t i = 0; i < polygon.size(); ++i) least = std::min(least, distance(edge(polygon, i), point));
  return least;
}

double signed_area(std::span<const Vec2> polygon) {
  double twice = 0;
  for (std::size_t i = 2; i < polygon.size(); ++i)
    twice += cross(polygon[i - 1] - polygon[0], polygon[i] - polygon[0]);
  return twice / 2;
}

}  // namespace roadtest
