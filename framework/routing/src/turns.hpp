#pragma once

#include <optional>
#include <span>
#include <vector>

#include "roadtest/map/map.hpp"
#include "roadtest/model/route_graph.hpp"

namespace roadtest {

struct Turns {
  std::vector<RoadOption> by_leg;  ///< For each leg: its junction's turn, or `lane_follow` outside junctions.
  std::vector<RoadOption> by_junction;  ///< One turn for each junction. Adjoining junctions count as one.
  /// The exit node of the junction in which the route ends, if any. CARLA's planner remembers it between
  /// routes.
  std::optional<RouteNodeId> unfinished_junction;
};

/// Classifies the turn at each junction of a route. Passing the previous route's `unfinished_junction`
/// reproduces a CARLA bug: a junction right after the first lane is mistaken for the rest of the unfinished
/// one, and gets no turn.
Turns decide_turns(const Map& map, const RouteGraph& graph, std::span<const RouteLeg> legs,
                   std::optional<RouteNodeId> unfinished_junction);

}  // namespace roadtest
