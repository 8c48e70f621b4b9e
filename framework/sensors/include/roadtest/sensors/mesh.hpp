#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "roadtest/geometry/units.hpp"
#include "roadtest/geometry/vector.hpp"
#include "roadtest/sensors/tag.hpp"

namespace roadtest {

/// How an RGB camera textures and lights a surface.
enum class Material : std::uint8_t {
  matte,
  asphalt,
  /// A decal: paint on a surface of the tag `road`, which must lie within 3 cm of it. It changes a camera's
  /// colour and tag, but not its depth. Rays pass through it, as those of CARLA's lidar do.
  marking,
  paving,
  grass,
  concrete,
  brick,
  /// A wall with a window in each `facade_bay`, some of which are lit at night. The pattern starts at the
  /// triangle's corners, so give the wall a whole number of bays each way.
  facade,
  foliage,
  gloss,  ///< Car paint and metal.
  glass,  ///< Opaque, like a tinted window.
};

/// The width and the height of one window with its share of the wall, in metres.
inline constexpr double facade_bay = 3;

/// The lamp that a surface is part of. It shines in its colour while it is lit, and is dark otherwise.
enum class Lamp : std::uint8_t {
  none,
  street,  ///< Lit while it is dark.
  red,
  yellow,
  green,  ///< Of a traffic light.
  head,
  tail,
  brake,
  reverse,
  left_indicator,
  right_indicator,
  beacon,
};

/// A bit for each Lamp.
using LampMask = std::uint16_t;

constexpr LampMask mask_of(Lamp lamp) { return static_cast<LampMask>(1U << static_cast<unsigned>(lamp)); }

struct Surface {
  Tag tag = Tag::none;
  Material material = Material::matte;
  Colour colour;
  Lamp lamp = Lamp::none;
  bool painted = false;  ///< If true, the colour is its Instance's `paint`.

  bool operator==(const Surface&) const = default;
};

/// An axis-aligned bounding box. Empty by default.
struct Aabb {
  Vec3 low{infinity, infinity, infinity};
  Vec3 high{-infinity, -infinity, -infinity};

  void include(Vec3 point) {
    low = {std::min(low.x, point.x), std::min(low.y, point.y), std::min(low.z, point.z)};
    high = {std::max(high.x, point.x), std::max(high.y, point.y), std::max(high.z, point.z)};
  }
  Vec3 centre() const { return (low + high) / 2; }
  Vec3 half_size() const { return (high - low) / 2; }
};

/// Indexed triangles. A triangle is seen only from the side that `cross(b - a, c - a)` points to, so a sensor
/// inside a solid sees out of it.
struct Mesh {
  struct Triangle {
    std::array<std::uint16_t, 3> corners{};
    Surface surface;
  };

  Vec3 origin;  ///< Keeps the vertices small, so that floats hold them exactly.
  std::vector<std::array<float, 3>> vertices;  ///< Relative to `origin`.
  std::vector<Triangle> triangles;
  Aabb bounds;  ///< Of the vertices, with `origin` added.

  Vec3 vertex(std::size_t index) const {
    const auto& [x, y, z] = vertices[index];
    return origin + Vec3{x, y, z};
  }
};

}  // namespace roadtest
