#pragma once

#include <optional>
#include <vector>

#include "roadtest/agents/agent.hpp"
#include "roadtest/routing/route_planner.hpp"

/// The ways in which CARLA's agents and the process agent come by the points that they follow.
namespace roadtest {

using Plan = std::vector<RoutePoint>;

RoutePoint point_at(const Map& map, Waypoint at, RoadOption option = RoadOption::lane_follow);

/// Adds up to `count` points to a plan that is not empty, and takes a random branch at each fork.
/// `branches` is scratch space.
void roam_on(const Map& map, Plan& plan, std::size_t count, double spacing, Random& random,
             std::vector<Waypoint>& branches);

/// `lead_in`, then the route from its end to the goal; from the vehicle when it is empty. Reports the search.
Plan plan_to(World& world, ActorId vehicle, RoutePlanner& planner, Waypoint goal, Plan lead_in = {});

/// From the vehicle into the next lane of its direction, whatever the mark says. The change is shortened
/// where that lane ends sooner. Throws InputError when there is no such lane.
Plan plan_lane_change(const World& world, ActorId vehicle, const LaneChange& change, double spacing);

}  // namespace roadtest
