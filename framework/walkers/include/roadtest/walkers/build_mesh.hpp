#pragma once

#include "roadtest/map/map.hpp"
#include "roadtest/model/nav_mesh.hpp"

namespace roadtest {

/// Cuts the map's sidewalks and roadway into strips of about 2 m, lays its crosswalks over them, and joins
/// them all. A map with no sidewalk gives a mesh of roads alone. Throws InputError for a map whose lanes
/// would make more than four million strips.
NavMesh build_mesh(const Map& map);

}  // namespace roadtest
