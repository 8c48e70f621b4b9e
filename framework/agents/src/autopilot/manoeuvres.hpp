#pragma once

#include "autopilot/reservations.hpp"
#include "roadtest/agents/agent.hpp"

/// Manoeuvres that leave the lane's centre: lane changes, and swerves round obstacles. Each function that
/// takes a ManoeuvreContext returns true if it has begun its manoeuvre.
namespace roadtest::autopilot {

/// The state that a manoeuvre reads and changes.
struct ManoeuvreContext {
  const World& world;
  Scene& scene;
  Car& car;
  Navigator& navigator;
  const PlanningHorizon& horizon;
};

/// Tries a lane change that the scenario commands, whatever the road marks say.
bool change_on_command(const ManoeuvreContext& context, const LaneChange& command);
/// Tries the lane change at which the car's path ends.
bool change_for_route(const ManoeuvreContext& context);
/// Tries a lane change to pass a slow or parked leader.
bool overtake(const ManoeuvreContext& context);
/// Tries a swerve round a parked leader: within the lane, or else across a road mark that is not solid.
bool avoid_obstacle(const ManoeuvreContext& context);

/// The point abreast of the car on the next driving lane to that side, if that lane has the same direction.
std::optional<ChainPoint> lane_beside(const LaneGraph& graph, const Path& path, Side side);

}  // namespace roadtest::autopilot
