#pragma once

#include "autopilot/navigator.hpp"
#include "autopilot/obstacle_detector.hpp"

/// Junctions, roundabouts and merges. A vehicle enters a gate only with a claim on all of it, and gets that
/// only when it can also leave. No two claims conflict, so nobody waits inside for cross traffic.
namespace roadtest::autopilot {

/// What else bears on a claim.
struct PlanningHorizon {
  double end = 0;               ///< A station, as is the next.
  double stop_line = infinity;  ///< The first that the vehicle may not pass.
  Leader leader;
  double elapsed = 0;  ///< Seconds since the driver last thought.
};

/// The first gate after those claimed, if it begins before the horizon.
std::optional<Span> next_conflict_zone(Car& car, Navigator& navigator, double horizon);

/// Claims the gates ahead as far as it may, and stops before the first that it may not.
void reserve_conflict_zones(Car& car, Navigator& navigator, Scene& scene, const PlanningHorizon& horizon,
                            SpeedPlanner& planner);

/// Gives up the gates that reach to this station, where the path has changed.
void release_zones_from(Car& car, double station);

/// Whether the vehicle's front is in a gate that it has not claimed.
inline bool in_unreserved_zone(const Car& car) { return car.next_zone && car.next_zone->from < car.front(); }

}  // namespace roadtest::autopilot
