#pragma once

#include "autopilot/right_of_way.hpp"

/// Leaving the centre of the lane: to change to another, or to go round what stands in it.
namespace roadtest::autopilot {

/// What a manoeuvre is judged by, and what it alters.
struct Situation {
  const World& world;
  Scene& scene;
  Car& car;
  Navigator& navigator;
  const Outlook& outlook;
};

/// Each of these returns whether it has begun a manoeuvre.

/// The change that the scenario asks for, whatever the marks say.
bool change_on_command(const Situation& now, const LaneChange& command);
/// The change at the end of the path.
bool change_for_route(const Situation& now);
/// A change past a slow or parked leader.
bool overtake(const Situation& now);
/// A swerve round a parked leader: within the lane, or else over a line that is not solid.
bool go_round(const Situation& now);

/// The driving lane on that side, if its traffic goes the same way.
std::optional<TrackPoint> lane_beside(const Network& network, const Path& path, Side side);

}  // namespace roadtest::autopilot
