#pragma once

#include "roadtest/sensors/mesh_builder.hpp"
#include "scene/terrain.hpp"

namespace roadtest {

/// Adds the lanes with their kerbs and marks, the bridges and the terrain.
void add_ground(const Map& map, const Terrain& terrain, MeshBuilder& builder);

}  // namespace roadtest
