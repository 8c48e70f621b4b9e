#pragma once

#include <cstdint>
#include <vector>

#include "roadtest/sensors/mesh_builder.hpp"
#include "scene/pavement.hpp"

namespace roadtest {

/// The ground between and around the roads: a height field a few centimetres under the lowest road at each
/// place, which reaches past the far plane. It is a right-triangulated irregular network, so it has no
/// cracks, and has small triangles only where roads climb.
class Terrain {
 public:
  explicit Terrain(const Map& map);

  /// The height of the terrain's triangles. Beyond them, it is that of their edge.
  double height(Vec2 point) const;
  void add_triangles(MeshBuilder& builder) const;
  /// The surfaces that the terrain was fitted to.
  const roads::Pavement& pavement() const { return pavement_; }

  /// A right triangle, which is either drawn or split at the middle of its hypotenuse.
  struct Node {
    std::array<Vec3, 3> corners;  ///< The hypotenuse's ends, and then the apex.
    std::uint32_t halves = 0;  ///< The index of the half at the first corner, which the other follows; or 0.
  };

 private:
  roads::Pavement pavement_;
  std::vector<Node> nodes_;  ///< The first two make up the whole square.
};

}  // namespace roadtest
