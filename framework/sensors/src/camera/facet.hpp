#pragma once

#include <array>
#include <cstdint>

#include "camera/rasteriser.hpp"

namespace roadtest::camera {

/// What the shader needs to know of one triangle.
enum Attribute : std::uint8_t {
  normal_x,
  normal_y,
  normal_z,
  albedo_r,
  albedo_g,
  albedo_b,
  /// Texture coordinates in metres, from a point p relative to the camera: s = p.x s_per_x + p.y s_per_y +
  /// s_offset, and t = t_offset + p.y on a level face, or p.z on another.
  s_per_x,
  s_per_y,
  s_offset,
  t_offset,
  grain,        ///< The contrast of the fine noise.
  blotches,     ///< The contrast of the coarse noise.
  tiles_per_s,  ///< Slabs, bricks or window bays per metre; 0 for none.
  tiles_per_t,
  has_windows,
  gloss,
  emission,
  holds_water,  ///< 1 where puddles form, 0 on other ground, and -1 on what stands on the ground.
  attribute_count,
};

using Facet = std::array<float, attribute_count>;

/// The least `normal_z` of a level face.
inline constexpr float level = 0.7F;

Facet facet_of(const Primitive& primitive, Vec3 camera, bool dark);

}  // namespace roadtest::camera
