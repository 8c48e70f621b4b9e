#pragma once

#include <vector>

#include "scene/terrain.hpp"

namespace roadtest::scenery {

/// Adds buildings, walls, fences, trees and street lamps beside the roads, and appends the points from which
/// the lamps shine. The result depends only on the map's contents.
void add_scenery(const Map& map, const Terrain& terrain, MeshBuilder& builder,
                 std::vector<Vec3>& street_lamps);

}  // namespace roadtest::scenery
