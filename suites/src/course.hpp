#pragma once

#include <span>
#include <vector>

#include "roadtest/runner/town.hpp"
#include "roadtest/suites/route_file.hpp"

namespace roadtest {

/// A route's key points, joined into one drivable route.
struct Course {
  std::vector<Waypoint> stops;     ///< One for each key point.
  std::vector<RoutePoint> points;  ///< From the first to the last.
  std::vector<double> distances;   ///< To each of those points.
};

/// A key point may use any lane of its direction within 1 m of the nearest, and the shortest whole wins.
/// Throws InputError for a key point that is far from any lane, or that cannot be reached.
Course join(std::span<const KeyPoint> key_points, const Town& town);

}  // namespace roadtest
