#pragma once

#include "roadtest/map/map.hpp"
#include "scene/terrain.hpp"

namespace roadtest {

/// How far a sidewalk lies above the road, as measured in CARLA's depth images of Town01.
inline constexpr double kerb_height = 0.103;

/// How far the lane's surface lies above the map's: `kerb_height` or 0.
double surface_rise(const Map& map, LaneId lane);

/// The top of the lane or the sidewalk within 3 m of the height of `near`, or else of the terrain.
double ground_height(const Terrain& terrain, Vec3 near);

/// The lanes with their kerbs and marks, the bridges and the terrain.
std::vector<Mesh> ground_meshes(const Map& map, const Terrain& terrain);

}  // namespace roadtest
