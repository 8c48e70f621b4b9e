// Finds the speed sign that a vehicle must have passed to reach the place where it spawns.

#include <cmath>

#include "world_internal.hpp"

namespace roadtest {
namespace {

/// The nearest driving lane beside `at`, or its own, whose traffic moves with s or against it.
std::optional<Waypoint> lane_for_direction(const Map& map, Waypoint at, bool with_s) {
  const bool own_with_s = map.lane(at.lane).with_s;
  const Side inward = map.road(map.lane(at.lane).road).left_hand_traffic ? Side::right : Side::left;
  for (std::optional<Waypoint> next = at; next;) {
    const Lane& lane = map.lane(next->lane);
    if (lane.with_s == with_s && driving_lanes.contains(lane.type)) return next;
    next = map.beside(*next, lane.with_s == own_with_s ? inward : opposite(inward));
  }
  return std::nullopt;
}

/// The end of the only lane from which traffic reaches `lane`. A lane that opens beside another is reached
/// from that one.
std::optional<Waypoint> only_way_into(const Map& map, const Lane& lane) {
  std::optional<Waypoint> way;
  for (const LaneId before : lane.predecessors) {
    if (!driving_lanes.contains(map.lane(before).type)) continue;
    if (way) return std::nullopt;
    way = {before, map.lane(before).exit_s()};
  }
  if (way) return way;
  for (const std::optional<LaneId> beside : {lane.left, lane.right}) {
    if (!beside) continue;
    const Lane& other = map.lane(*beside);
    if (driving_lanes.contains(other.type) && other.with_s == lane.with_s && !other.predecessors.empty())
      return Waypoint{*beside, other.entry_s()};
  }
  return std::nullopt;
}

}  // namespace

std::optional<double> limit_of_sign_behind(const Map& map, const LanePosition& position, Vec2 heading) {
  constexpr double least_alignment = 0.5;  // A vehicle that stands across its lane has not come along it.
  const double alignment = dot(position.forward, heading);
  if (std::abs(alignment) < least_alignment) return std::nullopt;
  std::optional<Waypoint> at =
      lane_for_direction(map, position.waypoint, map.lane(position.waypoint.lane).with_s == (alignment > 0));
  // The count of lanes ends the search on a ring road.
  for (std::size_t visited = 0; at && visited <= map.lanes().size(); ++visited) {
    const Lane& lane = map.lane(at->lane);
    std::optional<double> limit;
    for (const SignalLine& line : map.signal_lines(at->lane)) {
      const Signal& signal = map.signal(line.signal);
      if (signal.kind == SignalKind::speed_limit && lane.progress(line.at.s) <= lane.progress(at->s))
        limit = signal.speed_limit;
    }
    if (limit) return limit;
    at = only_way_into(map, lane);
  }
  return std::nullopt;
}

}  // namespace roadtest
