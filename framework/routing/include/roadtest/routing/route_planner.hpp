#pragma once

#include <span>
#include <vector>

#include "roadtest/base/value_ptr.hpp"
#include "roadtest/map/map.hpp"
#include "roadtest/model/quirks.hpp"
#include "roadtest/model/route.hpp"
#include "roadtest/model/route_graph.hpp"
#include "roadtest/model/town_view.hpp"

namespace roadtest {

struct RoutePlannerOptions {
  double resolution = 2;  ///< Metres between the graph's samples.
  SearchBudget budget;
  Quirks quirks;
};

struct RouteWithNodes {
  Route route;
  /// Those of CARLA's graph that it passes; as far as the last settled lane when the search was exhausted.
  std::vector<RouteNodeId> nodes;
};

/// Plans routes that can be driven. Making one is cheap; it owns scratch space, so give each thread its own.
class RoutePlanner {
 public:
  /// The town must outlive the planner. Its graph is first asked for by the first search.
  explicit RoutePlanner(const TownView& town, const RoutePlannerOptions& options = {});
  RoutePlanner(const RoutePlanner&);
  RoutePlanner(RoutePlanner&&) noexcept;
  RoutePlanner& operator=(const RoutePlanner&);
  RoutePlanner& operator=(RoutePlanner&&) noexcept;
  ~RoutePlanner();

  /// The cheapest route between two points of driving lanes. "No route" and "gave up" are in its report.
  /// Throws InputError for a point that is not on a driving lane, and for a negative limit.
  Route plan(Waypoint from, Waypoint to);
  RouteWithNodes plan_with_nodes(Waypoint from, Waypoint to);

 private:
  class Workspace;

  const TownView* town_;
  RoutePlannerOptions options_;
  ValuePtr<Workspace> workspace_;  ///< Made by the first search.
};

/// One route that passes two or more stops in order; or the search between two of them that failed.
/// Its report is that of the last search.
Route route_through(RoutePlanner& planner, std::span<const Waypoint> stops);

}  // namespace roadtest
