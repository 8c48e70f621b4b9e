#include "roadtest/walkers/build_mesh.hpp"

#include <utility>

#include "mesh_parts.hpp"

namespace roadtest {

NavMesh build_mesh(const Map& map) {
  std::vector<NavPolygon> polygons;
  walkers::add_strips(map, polygons);
  const std::size_t strip_count = polygons.size();
  walkers::add_crosswalks(map, polygons);
  walkers::join_polygons(polygons, strip_count);
  return NavMesh(std::move(polygons));
}

}  // namespace roadtest
