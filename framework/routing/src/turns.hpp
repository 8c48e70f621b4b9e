#pragma once

#include <optional>
#include <span>
#include <vector>

#include "roadtest/map/map.hpp"
#include "roadtest/model/route_graph.hpp"

namespace roadtest {

struct Turns {
  std::vector<RoadOption> by_leg;       ///< A junction's turn for its legs, and `lane_follow` for the others.
  std::vector<RoadOption> by_junction;  ///< Junctions with no road between them count as one.
  /// Where the route's last junction ends, if the route stops inside it. CARLA's planner keeps this.
  std::optional<RouteNodeId> unfinished_junction;
};

/// Given the `unfinished_junction` of the route before, it does as CARLA does: a junction that comes straight
/// after the first lane is taken for the rest of that one, and gets no turn of its own.
Turns decide_turns(const Map& map, const RouteGraph& graph, std::span<const RouteLeg> legs,
                   std::optional<RouteNodeId> unfinished_junction);

}  // namespace roadtest
