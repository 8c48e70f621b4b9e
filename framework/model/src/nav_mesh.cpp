#include "roadtest/model/nav_mesh.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "roadtest/geometry/polygon.hpp"

namespace roadtest {
namespace {

/// Twice the area of the triangle of corners 0, `i` and `i + 1`.
double fan_area(std::span<const Vec3> corners, std::size_t i) {
  return cross((corners[i] - corners[0]).xy(), (corners[i + 1] - corners[0]).xy());
}

double area_of(const NavPolygon& polygon) {
  double twice = 0;
  for (std::size_t i = 1; i + 1 < polygon.corners.size(); ++i) twice += fan_area(polygon.corners, i);
  return twice / 2;
}

double height_inside(std::span<const Vec3> corners, Vec2 point) {
  const Vec3 apex = corners[0];
  const Vec2 offset = point - apex.xy();
  std::size_t i = 1;
  while (i + 2 < corners.size() && cross((corners[i + 1] - apex).xy(), offset) > 0) ++i;
  const Vec3 a = corners[i] - apex;
  const Vec3 b = corners[i + 1] - apex;
  const double twice_area = fan_area(corners, i);
  if (twice_area < 1e-9) return apex.z;
  return apex.z + (a.z * cross(offset, b.xy()) + b.z * cross(a.xy(), offset)) / twice_area;
}

Vec3 random_point_in(const NavPolygon& polygon, Random& random) {
  const std::span<const Vec3> corners = polygon.corners;
  double rest = 2 * area_of(polygon) * random.uniform();
  std::size_t i = 1;
  for (; i + 2 < corners.size() && rest > fan_area(corners, i); ++i) rest -= fan_area(corners, i);
  const Vec3 on_base = lerp(corners[i], corners[i + 1], random.uniform());
  return lerp(corners[0], on_base, std::sqrt(random.uniform()));
}

}  // namespace

bool NavPolygon::contains(Vec2 point) const {
  Vec2 from = corners.back().xy();
  for (const Vec3& corner : corners) {
    if (cross(corner.xy() - from, point - from) < 0) return false;
    from = corner.xy();
  }
  return true;
}

Vec3 NavPolygon::nearest(Vec2 point) const {
  if (contains(point)) return with_z(point, height_inside(corners, point));
  Vec3 from = corners.back();
  Vec3 best = from;
  for (const Vec3& to : corners) {
    const Vec3 on_edge = lerp(from, to, nearest_fraction({from.xy(), to.xy()}, point));
    if (distance_squared(on_edge.xy(), point) < distance_squared(best.xy(), point)) best = on_edge;
    from = to;
  }
  return best;
}

Bounds NavPolygon::bounds() const {
  Bounds all;
  for (const Vec3& corner : corners) all.include(corner.xy());
  return all;
}

void NavMesh::Sidewalks::add(std::uint32_t polygon, double area) {
  cumulative_area.push_back(area + (polygons.empty() ? 0 : cumulative_area.back()));
  polygons.push_back(polygon);
}

NavMesh::NavMesh(std::vector<NavPolygon> polygons) : polygons_(std::move(polygons)) {
  std::vector<Bounds> bounds;
  for (std::uint32_t i = 0; i < polygons_.size(); ++i) {
    bounds.push_back(polygon(i).bounds());
    if (polygon(i).area == Area::sidewalk) all_sidewalks_.add(i, area_of(polygon(i)));
  }
  index_ = BoundsTree(bounds);
  islands_ = {find_islands(Crossing::crosswalks), find_islands(Crossing::anywhere)};
}

NavMesh::Islands NavMesh::find_islands(Crossing crossing) const {
  Islands islands;
  islands.of_polygon.resize(polygons_.size());
  std::vector<std::uint32_t> open;
  const auto reach = [&](std::uint32_t index) {
    if (islands.of_polygon[index] || !allows(crossing, polygon(index).area)) return;
    islands.of_polygon[index] = static_cast<std::uint32_t>(islands.sidewalks.size());
    open.push_back(index);
  };
  for (std::uint32_t seed = 0; seed < polygons_.size(); ++seed) {
    reach(seed);
    if (open.empty()) continue;
    Sidewalks sidewalks;
    while (!open.empty()) {
      const std::uint32_t index = open.back();
      open.pop_back();
      if (polygon(index).area == Area::sidewalk) sidewalks.add(index, area_of(polygon(index)));
      for (const Portal& portal : polygon(index).portals) reach(portal.to);
    }
    islands.sidewalks.push_back(std::move(sidewalks));
  }
  return islands;
}

std::size_t NavMesh::island_count(Crossing crossing) const {
  return islands_[index_of(crossing)].sidewalks.size();
}

std::optional<std::uint32_t> NavMesh::island_of(std::uint32_t polygon, Crossing crossing) const {
  return islands_[index_of(crossing)].of_polygon[polygon];
}

std::optional<NavPoint> NavMesh::nearest(Vec3 point, Crossing crossing, double reach, double height) const {
  constexpr double free_height = 1;
  std::optional<NavPoint> best;
  std::tuple<double, Area, std::uint32_t> best_rank;
  index_.for_each_overlapping(Bounds{point.xy(), point.xy()}.grown(reach), [&](std::uint32_t index) {
    const NavPolygon& candidate = polygon(index);
    if (!allows(crossing, candidate.area)) return;
    const Vec3 position = candidate.nearest(point.xy());
    const double sideways = distance(position.xy(), point.xy());
    const double vertical = std::abs(position.z - point.z);
    if (sideways > reach || vertical > height) return;
    const std::tuple rank{sideways + std::max(0.0, vertical - free_height), candidate.area, index};
    if (best && best_rank < rank) return;
    best = {index, position};
    best_rank = rank;
  });
  return best;
}

std::optional<NavPoint> NavMesh::random_point(Random& random) const {
  return random_point(random, all_sidewalks_);
}

std::optional<NavPoint> NavMesh::random_point(Random& random, std::uint32_t near, Crossing crossing) const {
  const auto island = island_of(near, crossing);
  if (!island) return std::nullopt;
  return random_point(random, islands_[index_of(crossing)].sidewalks[*island]);
}

std::optional<NavPoint> NavMesh::random_point(Random& random, const Sidewalks& among) const {
  if (among.polygons.empty()) return std::nullopt;
  const auto chosen =
      std::ranges::lower_bound(among.cumulative_area, among.cumulative_area.back() * random.uniform());
  const std::uint32_t index = among.polygons[chosen - among.cumulative_area.begin()];
  return NavPoint{index, random_point_in(polygon(index), random)};
}

}  // namespace roadtest
