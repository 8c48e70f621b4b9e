#pragma once

#include <vector>

#include "camera/atmosphere.hpp"
#include "camera/facet.hpp"
#include "camera/light_map.hpp"
#include "camera/shadow_map.hpp"

namespace roadtest::camera {

/// The light in one picture.
struct Lighting {
  const Atmosphere& atmosphere;
  const ShadowMap& shadows;  ///< Valid if the atmosphere has a sun.
  const LightMap& lamps;     ///< Valid if it is dark.
  Vec3 focus;                ///< The point on which both maps are centred.
  float exposure = 1;
};

/// A deferred shader: it colours each pixel once, after all the triangles have been drawn.
class Shader {
 public:
  void shade(const VisibilityBuffer& visible, const View& view, const Lighting& lighting, Image& image);

 private:
  class Block;

  // Scratch space, reused by every call.
  std::vector<Facet> facets_;                ///< Of the primitives that a pixel shows.
  std::vector<std::int32_t> facet_indices_;  ///< By primitive; -1 if it has none.
  std::vector<std::int32_t> waterline_;      ///< For each column, the lowest row so far that is not ground.
};

}  // namespace roadtest::camera
