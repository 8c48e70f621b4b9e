#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "roadtest/map/lane.hpp"
#include "roadtest/model/search_report.hpp"

namespace roadtest {

/// The manoeuvre at one point of a route, like CARLA's RoadOption.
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

/// A part of a route that stays on one lane, between two values of the road's s.
struct RouteLeg {
  LaneId lane{};
  double from_s = 0;
  double to_s = 0;

  bool operator==(const RouteLeg&) const = default;
};

/// The result of a route search. A failed search sets only `report`, `from`, `to` and `resolution`.
struct Route {
  SearchReport report;
  Waypoint from;
  Waypoint to;
  double resolution = 2;  ///< The searched graph's sample spacing, in metres.
  std::int64_t cost = 0;  ///< Counted in graph samples, excluding the goal's lane.
  /// One leg for every lane used, however short. Each leg's lane is a successor or a neighbour of the
  /// previous leg's. A lane change runs from the previous leg's `to_s` to the next leg's `from_s`.
  std::vector<RouteLeg> legs;
  std::vector<RoutePoint> points;  ///< From the start to the goal, about `resolution` apart.
  std::vector<RoadOption> turns;   ///< Left, right or straight, once for each junction.

  bool operator==(const Route&) const = default;
};

/// The length of the route's polyline, in metres.
double length(const Route& route);

}  // namespace roadtest
