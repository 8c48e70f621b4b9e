#pragma once

#include <span>

#include "roadtest/routing/route_planner.hpp"

namespace roadtest {

/// One route that passes two or more stops in order; or the search between two of them that failed.
/// Its report is that of the last search.
Route route_through(RoutePlanner& planner, std::span<const Waypoint> stops);

}  // namespace roadtest
