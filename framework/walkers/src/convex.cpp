#include "convex.hpp"

#include <tuple>

namespace roadtest::walkers {

// Andrew's monotone chain.
std::vector<Vec3> convex_hull(std::span<const Vec3> points) {
  constexpr double least_area = 1e-6;
  if (points.size() < 3 || !std::ranges::all_of(points, is_finite)) return {};
  std::vector<Vec3> sorted(points.begin(), points.end());
  std::ranges::sort(sorted, {}, [](const Vec3& point) { return std::tuple(point.x, point.y, point.z); });

  std::vector<Vec3> hull;
  hull.reserve(sorted.size() + 1);
  for (int half = 0; half < 2; ++half) {
    const std::size_t first = hull.size();
    for (const Vec3& point : sorted) {
      while (hull.size() >= first + 2 &&
             cross((hull.back() - hull.end()[-2]).xy(), (point - hull.back()).xy()) < least_area) {
        hull.pop_back();
      }
      hull.push_back(point);
    }
    hull.pop_back();  // This point is also the first of the hull's other half.
    std::ranges::reverse(sorted);
  }
  if (hull.size() < 3) hull.clear();
  return hull;
}

Vec3 centre_of(std::span<const Vec3> corners) {
  Vec3 sum;
  for (const Vec3& corner : corners) sum += corner;
  return sum / static_cast<double>(corners.size());
}

Interval clip(const Segment& segment, std::span<const Vec3> corners) {
  Interval inside;
  Vec2 from = corners.back().xy();
  for (const Vec3& corner : corners) {
    const Vec2 edge = corner.xy() - from;
    inside.keep_where_positive(cross(edge, segment.from - from), cross(edge, segment.to - from));
    if (inside.size() < 0) break;
    from = corner.xy();
  }
  return inside;
}

}  // namespace roadtest::walkers
