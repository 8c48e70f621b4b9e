#include "scene/scenery/shapes.hpp"

namespace roadtest::scenery {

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
