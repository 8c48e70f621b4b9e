// The World finds the same sign by its own code, so that a fault in either shows.

#include "sign_behind.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <ranges>

namespace roadtest {
namespace {

bool is_driving_lane(const Map& map, LaneId id) { return driving_lanes.contains(map.lane(id).type); }

/// The innermost driving lane of the other direction, abreast of `at`.
std::optional<Waypoint> across_the_road(const Map& map, Waypoint at) {
  const Lane& own = map.lane(at.lane);
  std::optional<Waypoint> found;
  for (const LaneId id : map.road(own.road).lanes) {
    const Lane& lane = map.lane(id);
    if (lane.section != own.section || lane.with_s == own.with_s || !is_driving_lane(map, id)) continue;
    if (!found || std::abs(lane.number) < std::abs(map.lane(found->lane).number)) found = {id, at.s};
  }
  return found;
}

/// The vehicle's place on the nearest lane of its own direction; nothing if it stands across the road.
std::optional<Waypoint> place_in_traffic(const Map& map, const ActorState& vehicle) {
  constexpr double cos_60_degrees = 0.5;
  constexpr double same_point = 0.001;
  const std::optional<LanePosition> nearest = map.nearest(vehicle.pose.position);
  if (!nearest) return std::nullopt;
  Waypoint at = nearest->waypoint;
  // The point at which lanes merge lies on all of them, and belongs to the lane that they merge into.
  const Lane& lane = map.lane(at.lane);
  if (lane.successors.size() == 1 && std::abs(at.s - lane.exit_s()) <= same_point)
    at = {lane.successors.front(), map.lane(lane.successors.front()).entry_s()};
  const double alignment = dot(nearest->forward, vehicle.forward);
  if (alignment >= cos_60_degrees) return at;
  return alignment <= -cos_60_degrees ? across_the_road(map, at) : std::nullopt;
}

/// Where all the traffic at a lane's entry comes from: its only predecessor or, if the lane opens there, the
/// lane beside it.
std::optional<Waypoint> sole_source(const Map& map, const Lane& lane) {
  const auto is_driving = [&](LaneId id) { return is_driving_lane(map, id); };
  const auto sources = std::ranges::count_if(lane.predecessors, is_driving);
  if (sources > 1) return std::nullopt;
  if (sources == 1) {
    const LaneId before = *std::ranges::find_if(lane.predecessors, is_driving);
    return Waypoint{before, map.lane(before).exit_s()};
  }
  for (const std::optional<LaneId> id : {lane.left, lane.right}) {
    if (id && is_driving(*id) && map.lane(*id).with_s == lane.with_s && !map.lane(*id).predecessors.empty())
      return Waypoint{*id, lane.entry_s()};
  }
  return std::nullopt;
}

}  // namespace

const Signal* speed_sign_behind(const Map& map, const ActorState& vehicle) {
  std::optional<Waypoint> at = place_in_traffic(map, vehicle);
  // On a ring road the search ends after a lap, which has no more lanes than the map.
  for (std::size_t lanes_left = map.lanes().size() + 1; at && lanes_left > 0; --lanes_left) {
    const Lane& lane = map.lane(at->lane);
    for (const SignalLine& line : std::views::reverse(map.signal_lines(at->lane))) {
      const Signal& signal = map.signal(line.signal);
      const bool is_behind = lane.with_s ? line.at.s <= at->s : line.at.s >= at->s;
      if (is_behind && signal.kind == SignalKind::speed_limit) return &signal;
    }
    at = sole_source(map, lane);
  }
  return nullptr;
}

}  // namespace roadtest
