#include "scene/scenery/shapes.hpp"

namespace roadtest::scenery {

void add_block(const Box& box, const Surface& surface, MeshBuilder& builder) {
  const std::array<Vec2, 4> plan = corners(box);
  std::array<Vec3, 4> bottom;
  std::array<Vec3, 4> top;
  for (std::size_t i = 0; i < plan.size(); ++i) {
    bottom[i] = with_z(plan[i], box.centre.z - box.half_size.z);
    top[i] = with_z(plan[i], box.centre.z + box.half_size.z);
  }
  builder.tube(bottom, top, surface);
  builder.face(top, {0, 0, 1}, surface);
}

void add_rod(Vec3 from, Vec3 to, double from_radius, double to_radius, int sides, const Surface& surface,
             MeshBuilder& builder) {
  const Vec3 axis = normalized(to - from);
  const Vec3 first = normalized(cross(axis, std::abs(axis.z) < 0.9 ? Vec3{0, 0, 1} : Vec3{1, 0, 0}));
  std::vector<Vec3> start;
  std::vector<Vec3> end;
  for (const Vec2 corner : regular_polygon(sides, 1)) {
    const Vec3 way = first * corner.x + cross(axis, first) * corner.y;
    start.push_back(from + way * from_radius);
    end.push_back(to + way * to_radius);
  }
  builder.tube(start, end, surface);
}

void add_sheet(const std::array<Vec3, 4>& corners, const Surface& surface, MeshBuilder& builder) {
  const Vec3 normal = cross(corners[2] - corners[0], corners[3] - corners[1]);
  builder.face(corners, normal, surface);
  builder.face(corners, -normal, surface);
}

Colour shaded(Colour colour, double factor) {
  const auto scaled = [&](std::uint8_t level) {
    return static_cast<std::uint8_t>(std::min(level * factor, 255.0));
  };
  return {scaled(colour.r), scaled(colour.g), scaled(colour.b)};
}

}  // namespace roadtest::scenery
