#include "shapes/parts.hpp"

#include <utility>

#include "roadtest/geometry/angle.hpp"

namespace roadtest::shapes {
namespace {

/// A polygon round the section's centre, scaled so that it reaches the section's depth and width.
std::vector<Vec3> outline_of(const Section& section, Vec3 path, int sides) {
  const Vec3 deep = normalized(Vec3{path.z, 0, -path.x});
  const double depth = section.half_depth / direction(pi / sides).x;
  const double width = sides % 4 == 0 ? section.half_width / direction(pi / sides).x : section.half_width;
  std::vector<Vec3> outline;
  for (int side = 0; side < sides; ++side) {
    const Vec2 way = direction(2 * pi * (side + 0.5) / sides);
    outline.push_back(section.centre + deep * (depth * way.x) + Vec3{0, width * way.y, 0});
  }
  return outline;
}

}  // namespace

void add_panel(MeshBuilder& builder, const Panel& panel, const Surface& surface) {
  builder.face(panel.corners, panel.outward, surface);
}

void add_patch(MeshBuilder& builder, const Panel& panel, Share across, Share up, const Surface& surface,
               int layer) {
  constexpr double layer_thickness = 0.004;
  const std::array<Vec3, 4>& corners = panel.corners;
  const Vec3 normal = normalized(cross(corners[2] - corners[0], corners[3] - corners[1]));
  const Vec3 lift = normal * std::copysign(layer * layer_thickness, dot(normal, panel.outward));
  const auto at = [&](double u, double v) {
    return lerp(lerp(corners[0], corners[1], u), lerp(corners[3], corners[2], u), v) + lift;
  };
  builder.quad(at(across.from, up.from), at(across.to, up.from), at(across.to, up.to), at(across.from, up.to),
               lift, surface);
}

void add_patch_pair(MeshBuilder& builder, const Panel& panel, Share across, Share up, const Surface& surface,
                    int layer) {
  add_patch(builder, panel, across, up, surface, layer);
  add_patch(builder, panel, across.mirrored(), up, surface, layer);
}

void add_patch_row(MeshBuilder& builder, const Panel& panel, Share across, Share up, int count, double gap,
                   const Surface& surface) {
  const double pitch = (across.to - across.from + gap) / count;
  for (int i = 0; i < count; ++i)
    add_patch(builder, panel, {across.from + i * pitch, across.from + (i + 1) * pitch - gap}, up, surface);
}

Panel Level::top() const {
  return {{{{rear, -half_width, z}, {front, -half_width, z}, {front, half_width, z}, {rear, half_width, z}}},
          {0, 0, 1}};
}

Panel Level::underside() const { return {top().corners, {0, 0, -1}}; }

Walls walls_between(const Level& low, const Level& high) {
  const std::array<Vec3, 4> below = low.top().corners;
  const std::array<Vec3, 4> above = high.top().corners;
  const auto wall = [&](std::size_t from, std::size_t to, Vec3 outward) {
    return Panel{{below[from], below[to], above[to], above[from]}, outward};
  };
  return {wall(1, 2, {1, 0, 0}), wall(0, 3, {-1, 0, 0}), {wall(0, 1, {0, -1, 0}), wall(3, 2, {0, 1, 0})}};
}

Walls add_walls(MeshBuilder& builder, const Level& low, const Level& high, const Surface& surface) {
  const Walls walls = walls_between(low, high);
  for (const Panel& wall : {walls.front, walls.rear, walls.sides[0], walls.sides[1]})
    add_panel(builder, wall, surface);
  return walls;
}

Walls add_block(MeshBuilder& builder, const Level& low, const Level& high, const Surface& surface) {
  add_panel(builder, low.underside(), surface);
  add_panel(builder, high.top(), surface);
  return add_walls(builder, low, high, surface);
}

void add_cuboid(MeshBuilder& builder, Vec3 low, Vec3 high, const Surface& surface) {
  builder.box({.centre = (low + high) / 2, .half_size = (high - low) / 2}, surface);
}

void add_sweep(MeshBuilder& builder, int sides, Ends ends, std::initializer_list<Section> sections) {
  const std::span<const Section> all(sections.begin(), sections.end());
  const std::size_t last = all.size() - 1;
  std::vector<Vec3> previous;
  for (std::size_t i = 0; i <= last; ++i) {
    const Section& before = all[i == 0 ? 0 : i - 1];
    const Vec3 path = all[std::min(i + 1, last)].centre - before.centre;
    std::vector<Vec3> outline = outline_of(all[i], path, sides);
    if (i > 0) builder.tube(previous, outline, before.surface);
    if (ends == Ends::closed && (i == 0 || i == last))
      builder.face(outline, i == 0 ? -path : path, before.surface);
    previous = std::move(outline);
  }
}

void add_bar(MeshBuilder& builder, Vec3 from, Vec3 to, double half_thickness, const Surface& surface) {
  add_sweep(builder, 4, Ends::closed,
            {{from, half_thickness, half_thickness, surface}, {to, half_thickness, half_thickness}});
}

Rim rim_round(Vec3 hub, double radius) {
  Rim rim;
  const double step = 2 * pi / static_cast<double>(rim.size());
  const double to_corner = radius / direction(step / 2).x;
  for (std::size_t i = 0; i < rim.size(); ++i) {
    const Vec2 way = direction(step * static_cast<double>(i)) * to_corner;
    rim[i] = hub + Vec3{way.x, 0, way.y};
  }
  return rim;
}

}  // namespace roadtest::shapes
