#include "scene/road_surfaces.hpp"

#include "scene/ground.hpp"

namespace roadtest {

void add_ground(const Map& map, const Terrain& terrain, MeshBuilder& builder) {
  for (std::size_t i = 0; i < map.lanes().size(); ++i) {
    const auto lane = id_at<LaneId>(i);
    const Vec3 rise{0, 0, surface_rise(map, lane)};
    const Surface surface = rise.z > 0 ? Surface{Tag::sidewalk, Material::paving, {168, 164, 156}}
                                       : Surface{Tag::road, Material::asphalt, {92, 92, 96}};
    const std::span<const CentrePoint> line = map.centre_line(lane);
    for (std::size_t k = 1; k < line.size(); ++k) {
      const LaneEdges a = map.edges({lane, line[k - 1].s});
      const LaneEdges b = map.edges({lane, line[k].s});
      builder.quad(a.left + rise, a.right + rise, b.right + rise, b.left + rise, {0, 0, 1}, surface);
    }
  }
  terrain.add_triangles(builder);
}

}  // namespace roadtest
