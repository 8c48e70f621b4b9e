#pragma once

#include <array>
#include <vector>

#include "roadtest/base/random.hpp"
#include "roadtest/geometry/angle.hpp"
#include "roadtest/geometry/units.hpp"
#include "roadtest/map/map.hpp"

/// The map queries that the benchmarks, and the comparisons with other libraries, use.
namespace roadtest::bench {

inline constexpr std::size_t query_count = 4096;

/// Random waypoints, uniform over the length of the driving lanes.
inline std::vector<Waypoint> random_waypoints(const Map& map) {
  Random random = Random::stream(1, "waypoints");
  std::vector<LaneId> by_metre;
  for (std::size_t i = 0; i < map.lanes().size(); ++i) {
    const Lane& lane = map.lanes()[i];
    if (driving_lanes.contains(lane.type)) {
      by_metre.insert(by_metre.end(), static_cast<std::size_t>(lane.length()), id_at<LaneId>(i));
    }
  }
  std::vector<Waypoint> waypoints;
  while (waypoints.size() < query_count) {
    const LaneId lane = by_metre[random.below(by_metre.size())];
    waypoints.push_back({lane, random.uniform(map.lane(lane).s_min, map.lane(lane).s_max)});
  }
  return waypoints;
}

/// Random points: 70 % within 2 m of a lane's centre, 20 % within 15 m, and 10 % within 200 m.
inline std::vector<Vec3> random_points(const Map& map) {
  Random random = Random::stream(1, "points");
  std::vector<Vec3> points;
  for (const Waypoint at : random_waypoints(map)) {
    const double draw = random.uniform();
    const double reach = random.uniform() * (draw < 0.7 ? 2 : draw < 0.9 ? 15 : 200);
    points.push_back(map.pose(at).position + with_z(direction(random.uniform(-pi, pi)) * reach, 0.5));
  }
  return points;
}

/// Random (start, goal) pairs on lane centres.
inline std::vector<std::array<Vec3, 2>> random_trips(const Map& map) {
  constexpr std::size_t trip_count = 128;
  const std::vector<Waypoint> ends = random_waypoints(map);
  std::vector<std::array<Vec3, 2>> trips(trip_count);
  for (std::size_t i = 0; i < trip_count; ++i) {
    trips[i] = {map.pose(ends[2 * i]).position, map.pose(ends[2 * i + 1]).position};
  }
  return trips;
}

}  // namespace roadtest::bench
