#pragma once

#include "roadtest/map/map.hpp"
#include "roadtest/model/nav_mesh.hpp"

namespace roadtest {

/// Builds the navigation mesh: cuts the sidewalks and the roadway into strips of about 2 m, adds the
/// crosswalks, and links neighbouring polygons. A map with no sidewalk gives a mesh of roads only. Throws
/// InputError if the map would need more than four million strips.
NavMesh build_mesh(const Map& map);

}  // namespace roadtest
