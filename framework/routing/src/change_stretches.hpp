#pragma once

#include <optional>
#include <span>
#include <vector>

#include "roadtest/map/map.hpp"
#include "roadtest/model/route_graph.hpp"

namespace roadtest {

/// The length of a lane change in metres of s, where there is room: CARLA's five samples of 2 m.
inline constexpr double preferred_lane_change = 10;

constexpr RoadOption change_to(Side side) {
  return side == Side::left ? RoadOption::change_lane_left : RoadOption::change_lane_right;
}

/// The stretches of a lane where a route may change to the lane on `side`.
std::vector<Stretch> change_stretches(const Map& map, LaneId id, Side side);

/// The first interval at or after `progress` that lies in one of `stretches` and fits a lane change.
std::optional<Stretch> room_to_change(std::span<const Stretch> stretches, double progress);

}  // namespace roadtest
