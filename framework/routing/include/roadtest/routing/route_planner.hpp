#pragma once

#include "roadtest/map/map.hpp"
#include "roadtest/model/quirks.hpp"
#include "roadtest/model/route.hpp"
#include "roadtest/model/town_view.hpp"

namespace roadtest {

struct RoutePlannerOptions {
  double resolution = 2;  ///< Metres between the graph's samples.
  SearchBudget budget;
  Quirks quirks;
};

/// Plans routes that can be driven. Making one is cheap; it owns scratch space, so give each thread its own.
class RoutePlanner {
 public:
  /// The town must outlive the planner. Its graph is first asked for by the first search.
  explicit RoutePlanner(const TownView& town, const RoutePlannerOptions& options = {});

  /// The cheapest route between two points of driving lanes. "No route" and "gave up" are in its report.
  Route plan(Waypoint from, Waypoint to);
};

}  // namespace roadtest
