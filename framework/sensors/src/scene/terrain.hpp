#pragma once

#include "roadtest/map/map.hpp"
#include "roadtest/sensors/mesh_builder.hpp"

namespace roadtest {

/// The ground between and around the roads.
class Terrain {
 public:
  explicit Terrain(const Map& map);

  /// The height of the terrain's triangles.
  double height(Vec2 point) const;
  void add_triangles(MeshBuilder& builder) const;

 private:
  Aabb bounds_;
};

}  // namespace roadtest
