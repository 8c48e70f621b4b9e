#pragma once

#include "roadtest/sensors/mesh_builder.hpp"
#include "scene/terrain.hpp"

namespace roadtest::roads {

/// Adds the terrain's pavement with its kerbs, and a deck under it where it is clear of the terrain.
void add_road_surfaces(const Map& map, const Terrain& terrain, MeshBuilder& builder);

}  // namespace roadtest::roads
