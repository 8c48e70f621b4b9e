#include "scene/pavement.hpp"

#include <cmath>
#include <iterator>
#include <utility>

#include "scene/budget.hpp"
#include "scene/junction_ribbons.hpp"
#include "scene/lane_lines.hpp"
#include "scene/lower_envelope.hpp"

namespace roadtest::roads {

Bounds Cell::bounds() const {
  Bounds bounds;
  for (const Vec3 corner : corners) bounds.include(corner.xy());
  return bounds;
}

std::optional<double> Cell::height_at(Vec2 point) const {
  for (const std::array<Vec3, 3>& triangle : triangles()) {
    const auto& [a, b, c] = triangle;
    const double area = cross((b - a).xy(), (c - a).xy());
    const auto is_inside = [&](Vec3 from, Vec3 to) {
      return cross((to - from).xy(), point - from.xy()) * area >= 0;
    };
    if (area != 0 && is_inside(a, b) && is_inside(b, c) && is_inside(c, a)) return height_on(triangle, point);
  }
  return std::nullopt;
}

bool has_width(const Quad& quad) {
  constexpr double least = 1e-4;
  return std::max(distance(quad[0], quad[1]), distance(quad[2], quad[3])) > least;
}

double height_on(const std::array<Vec3, 3>& triangle, Vec2 point) {
  const auto& [a, b, c] = triangle;
  const Vec3 normal = cross(b - a, c - a);
  return a.z - dot(normal.xy(), point - a.xy()) / normal.z;
}

Pavement::Pavement(std::vector<Ribbon> ribbons) : ribbons_(std::move(ribbons)) {
  std::vector<Bounds> bounds;
  for (const Ribbon& ribbon : ribbons_) {
    for (std::size_t strip = 0; strip < ribbon.strips(); ++strip) {
      const auto lane = ribbon.lanes.empty() ? std::nullopt : std::optional(ribbon.lanes[strip]);
      for (std::size_t station = 0; station + 1 < ribbon.stations(); ++station) {
        const Cell cell{ribbon.cell(station, strip), ribbon.covers[strip], lane};
        if (!has_width(cell.corners)) continue;
        cells_.push_back(cell);
        bounds.push_back(cell.bounds());
      }
    }
  }
  tree_ = BoundsTree(bounds);
}

std::optional<Pavement::Hit> Pavement::top_at(Vec3 point, double reach) const {
  std::optional<Hit> top;
  const auto is_better = [&](const Hit& hit) {
    if (std::abs(hit.height - top->height) > same_level)
      return std::abs(hit.height - point.z) < std::abs(top->height - point.z);
    return std::pair(hit.cover, hit.height) > std::pair(top->cover, top->height);
  };
  for_each_overlapping({point.xy(), point.xy()}, [&](const Cell& cell) {
    const std::optional<double> height = cell.height_at(point.xy());
    if (!height || std::abs(*height - point.z) > reach) return;
    if (const Hit hit{cell.cover, *height}; !top || is_better(hit)) top = hit;
  });
  return top;
}

Pavement pavement_of(const Map& map) {
  if (estimate_lane_triangles(map) + estimate_line_triangles(map) > static_cast<double>(most_triangles(map)))
    throw too_many_triangles(map);
  std::vector<Ribbon> ribbons = lane_ribbons(map);
  Pavement lanes(ribbons);
  OverlapBudget overlaps(map);
  for (const Cell& cell : lanes.cells())
    lanes.for_each_overlapping(cell.bounds(), [&](const Cell& /*other*/) { overlaps.spend(1); });
  if (map.junctions().empty()) return lanes;
  ribbons = lower_envelope(map, lanes, std::move(ribbons));
  std::ranges::move(lower_envelope(map, lanes, junction_ribbons(map, Pavement(ribbons))),
                    std::back_inserter(ribbons));
  return Pavement(std::move(ribbons));
}

}  // namespace roadtest::roads
