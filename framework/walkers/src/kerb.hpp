#pragma once

#include <vector>

#include "roadtest/geometry/polygon.hpp"
#include "roadtest/world/world.hpp"

/// The checks that a walker makes before it steps off the kerb.
namespace roadtest::walkers {

/// A walker's straight path across a road, starting at the near kerb.
struct RoadCrossing {
  Segment line;
  double height = 0;
};

/// Fills `lights` with the lights whose lanes the walker crosses near their stop lines.
void find_governing_lights(const Map& map, const RoadCrossing& road_crossing, std::vector<SignalId>& lights);

/// Fills `lights` with the single light whose stop line is nearest, on any road, as CARLA does.
void find_nearest_light(const Map& map, Vec3 walker, std::vector<SignalId>& lights);

/// True if a light shows green or yellow to vehicles, or is about to leave red.
bool light_permits_traffic(const World& world, SignalId light);

/// True if a vehicle is within 6 m ahead of the walker, or is too fast to stop before the crossing. A
/// stationary vehicle counts only if `include_stationary` is set.
bool vehicle_blocks_crossing(const Frame& frame, const PointGrid& vehicles, Vec2 walker,
                             const RoadCrossing& road_crossing, bool include_stationary);

}  // namespace roadtest::walkers
