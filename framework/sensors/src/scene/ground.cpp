#include "scene/ground.hpp"

#include <iterator>

#include "scene/budget.hpp"
#include "scene/road_marks.hpp"
#include "scene/road_surfaces.hpp"

namespace roadtest {

double surface_rise(const Map& map, LaneId lane) {
  return roads::is_raised(roads::cover_of(map, lane)) ? kerb_height : 0;
}

double ground_height(const Terrain& terrain, Vec3 near) {
  constexpr double reach = 3;
  const std::optional<roads::Pavement::Hit> hit = terrain.pavement().top_at(near, reach);
  return hit ? hit->height + (roads::is_raised(hit->cover) ? kerb_height : 0) : terrain.height(near.xy());
}

std::vector<Mesh> ground_meshes(const Map& map, const Terrain& terrain) {
  MeshBuilder pavement(roads::most_triangles(map));
  roads::add_road_surfaces(map, terrain, pavement);
  roads::add_road_marks(map, terrain.pavement(), pavement);
  std::vector<Mesh> meshes = pavement.chunks();
  // In a mesh with the terrain's huge triangles, a road's floats would lose digits.
  MeshBuilder land;
  terrain.add_triangles(land);
  std::ranges::move(land.chunks(), std::back_inserter(meshes));
  return meshes;
}

}  // namespace roadtest
