#pragma once

#include <span>
#include <vector>

#include "lane_search.hpp"

namespace roadtest {

/// A leg for each step of a path that reached its goal. Each lane change comes as early as it may, and is
/// shorter than usual only where it would not fit.
std::vector<RouteLeg> lay_legs(const Map& map, const RouteGraph& graph, std::span<const LaneStep> steps,
                               Waypoint from, Waypoint to);

/// Points along the legs. `options` has one for each leg; both ends of a lane change are marked as such.
std::vector<RoutePoint> trace_points(const Map& map, std::span<const LaneStep> steps,
                                     std::span<const RouteLeg> legs, std::span<const RoadOption> options,
                                     double resolution);

}  // namespace roadtest
