#include "scene/terrain.hpp"

#include "roadtest/sensors/image.hpp"

namespace roadtest {

Terrain::Terrain(const Map& map) {
  bounds_.include({});
  for (std::size_t i = 0; i < map.lanes().size(); ++i) {
    for (const CentrePoint& point : map.centre_line(id_at<LaneId>(i))) bounds_.include(point.position);
  }
}

double Terrain::height(Vec2 /*point*/) const { return bounds_.low.z - 0.05; }

void Terrain::add_triangles(MeshBuilder& builder) const {
  const Vec2 low = bounds_.low.xy() - Vec2{far_plane, far_plane};
  const Vec2 high = bounds_.high.xy() + Vec2{far_plane, far_plane};
  const double z = height(low);
  builder.quad({low.x, low.y, z}, {high.x, low.y, z}, {high.x, high.y, z}, {low.x, high.y, z}, {0, 0, 1},
               {Tag::terrain, Material::grass, {98, 122, 66}});
}

}  // namespace roadtest
