#pragma once

#include <optional>
#include <span>
#include <vector>

#include "roadtest/map/map.hpp"
#include "roadtest/model/route_graph.hpp"

namespace roadtest {

/// The s that a lane change takes where there is room: CARLA's five samples of 2 m.
inline constexpr double usual_lane_change = 10;

constexpr RoadOption change_to(Side side) {
  return side == Side::left ? RoadOption::change_lane_left : RoadOption::change_lane_right;
}

/// Where a route may change from a lane to one side. See RouteLane.
std::vector<Stretch> change_stretches(const Map& map, LaneId id, Side side);

/// What is left of the first stretch that still has room for a change after `progress`.
std::optional<Stretch> room_to_change(std::span<const Stretch> stretches, double progress);

}  // namespace roadtest
