#pragma once

#include "autopilot/reservations.hpp"
#include "roadtest/agents/agent.hpp"

/// Leaving the centre of the lane: to change to another, or to go round what stands in it.
namespace roadtest::autopilot {

/// What a manoeuvre is judged by, and what it alters.
struct ManoeuvreContext {
  const World& world;
  Scene& scene;
  Car& car;
  Navigator& navigator;
  const PlanningHorizon& horizon;
};

/// Each of these returns whether it has begun a manoeuvre.

/// The change that the scenario asks for, whatever the marks say.
bool change_on_command(const ManoeuvreContext& context, const LaneChange& command);
/// The change at the end of the path.
bool change_for_route(const ManoeuvreContext& context);
/// A change past a slow or parked leader.
bool overtake(const ManoeuvreContext& context);
/// A swerve round a parked leader: within the lane, or else over a line that is not solid.
bool avoid_obstacle(const ManoeuvreContext& context);

/// The driving lane on that side, if its traffic goes the same way.
std::optional<ChainPoint> lane_beside(const LaneGraph& graph, const Path& path, Side side);

}  // namespace roadtest::autopilot
