#pragma once

#include <vector>

#include "roadtest/geometry/polygon.hpp"
#include "roadtest/world/world.hpp"

/// What a walker looks at before it steps off the kerb.
namespace roadtest::walkers {

/// The way over a road, from the near kerb.
struct WayAcross {
  Segment line;
  double height = 0;
};

/// Replaces `lights` with those whose traffic the way crosses, at or just past their lines.
void find_governing_lights(const Map& map, const WayAcross& way, std::vector<SignalId>& lights);

/// Replaces `lights` with the one whose line is nearest, on any road, as CARLA does.
void find_nearest_light(const Map& map, Vec3 walker, std::vector<SignalId>& lights);

/// Whether a light lets its vehicles go, or is about to.
bool lets_vehicles_go(const World& world, SignalId light);

/// Whether a vehicle is within 6 m ahead of the walker, or comes too fast to stop short of the way. One that
/// stands counts only if `minds_standing`.
bool vehicle_in_the_way(const Frame& frame, const PointGrid& vehicles, Vec2 walker, const WayAcross& way,
                        bool minds_standing);

}  // namespace roadtest::walkers
