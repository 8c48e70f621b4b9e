#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "roadtest/map/lane.hpp"
#include "roadtest/model/search_report.hpp"

namespace roadtest {

/// What a driver does at one step of a route.
enum class RoadOption : std::uint8_t {
  left,
  right,
  straight,
  lane_follow,
  change_lane_left,
  change_lane_right
};

std::string_view name(RoadOption option);

struct RoutePoint {
  Waypoint waypoint;
  Pose pose;
  RoadOption option = RoadOption::lane_follow;

  bool operator==(const RoutePoint&) const = default;
};

/// A part of a route that stays on one lane, from and to an s.
struct RouteLeg {
  LaneId lane{};
  double from_s = 0;
  double to_s = 0;

  bool operator==(const RouteLeg&) const = default;
};

/// A route that can be driven. Only `report`, `from`, `to` and `resolution` are set unless it is a success.
struct Route {
  SearchReport report;
  Waypoint from;
  Waypoint to;
  double resolution = 2;  ///< Of the graph that was searched, in metres.
  std::int64_t cost = 0;  ///< In the graph's samples, without the goal's lane.
  /// Every lane on the way, however short. Each leg's lane succeeds the one before, or lies beside it: the
  /// change then takes the stretch between the one's `to_s` and the other's `from_s`.
  std::vector<RouteLeg> legs;
  std::vector<RoutePoint> points;  ///< From the start to the goal, about `resolution` apart.
  std::vector<RoadOption> turns;   ///< Left, right or straight, once for each junction.

  bool operator==(const Route&) const = default;
};

/// Metres along its points.
double length(const Route& route);

}  // namespace roadtest
