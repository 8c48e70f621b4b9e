#include "roadtest/walkers/build_mesh.hpp"

#include <utility>

#include "mesh_parts.hpp"

namespace roadtest {

NavMesh build_mesh(const Map& map) {
  std::vector<NavPolygon> polygons;
  walkers::add_strips(map, polygons);
  walkers::add_crosswalks(map, polygons);
  walkers::join_polygons(polygons);
  return NavMesh(std::move(polygons));
}

}  // namespace roadtest
