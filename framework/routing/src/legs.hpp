#pragma once

#include <span>
#include <vector>

#include "lane_search.hpp"

namespace roadtest {

/// Builds one leg for each step of a complete path. Each lane change starts as early as it may, and is
/// shortened only if its preferred length does not fit.
std::vector<RouteLeg> build_legs(const Map& map, const RouteGraph& graph, std::span<const LaneStep> steps,
                                 Waypoint from, Waypoint to);

/// Samples points along the legs. `options` has one entry for each leg. Both ends of a lane change get a
/// lane-change option.
std::vector<RoutePoint> trace_points(const Map& map, std::span<const LaneStep> steps,
                                     std::span<const RouteLeg> legs, std::span<const RoadOption> options,
                                     double resolution);

}  // namespace roadtest
