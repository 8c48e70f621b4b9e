#include "dense_route.hpp"

#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "roadtest/geometry/angle.hpp"
#include "roadtest/geometry/polygon.hpp"
#include "roadtest/routing/route_planner.hpp"

namespace roadtest {
namespace {

constexpr double furthest_from_a_lane = 15;
constexpr double as_good_as_nearest = 1;
constexpr double room_for_a_change = 4.5;
constexpr double same_direction = 0.7;  ///< The cosine of 45 degrees.

/// A lane position that a key point may use, with the length of the shortest route to it from the start.
struct Candidate {
  Waypoint at;
  double length = infinity;
  std::size_t previous = 0;  ///< The index of the previous key point's candidate on that route.
};

std::string describe_key_point(std::size_t index, const KeyPoint& point) {
  return fmt::format("key point {}, at ({:.1f}, {:.1f}),", index + 1, point.position.x, point.position.y);
}

/// The lanes that can overlap lane `id`: its neighbours, successors and predecessors, and every lane of their
/// junctions.
std::set<LaneId> lanes_around(const Map& map, LaneId id) {
  const Lane& lane = map.lane(id);
  std::vector<LaneId> touching{id, lane.left.value_or(id), lane.right.value_or(id)};
  touching.insert(touching.end(), lane.successors.begin(), lane.successors.end());
  touching.insert(touching.end(), lane.predecessors.begin(), lane.predecessors.end());
  std::set<LaneId> lanes(touching.begin(), touching.end());
  for (const LaneId other : touching) {
    if (const std::optional<JunctionId> junction = map.lane(other).junction) {
      const std::vector<LaneId>& inside = map.junctions()[index_of(*junction)].lanes;
      lanes.insert(inside.begin(), inside.end());
    }
  }
  return lanes;
}

LanePosition nearest_on(const Map& map, LaneId lane, Vec2 point) {
  const std::span<const CentrePoint> line = map.centre_line(lane);
  double least = infinity;
  double s = 0;
  for (std::size_t i = 1; i < line.size(); ++i) {
    const Segment chord{line[i - 1].position.xy(), line[i].position.xy()};
    if (distance(chord, point) >= least) continue;
    least = distance(chord, point);
    s = std::lerp(line[i - 1].s, line[i].s, nearest_fraction(chord, point));
  }
  return map.position({lane, s});
}

std::vector<Candidate> candidates_for(const Map& map, std::size_t index, const KeyPoint& point) {
  const Vec2 plan = point.position.xy();
  const std::optional<LanePosition> nearest = map.nearest(point.position);
  if (!nearest) throw InputError("the map has no driving lane");
  const double least = distance(nearest->centre.xy(), plan);
  if (least > furthest_from_a_lane) {
    throw InputError(fmt::format("{} is {:.1f} m from the nearest driving lane of {}",
                                 describe_key_point(index, point), least, map.name()));
  }
  const Vec2 facing = point.yaw ? direction(*point.yaw) : nearest->forward;
  std::vector<Candidate> candidates{{nearest->waypoint}};
  for (const LaneId lane : lanes_around(map, nearest->waypoint.lane)) {
    if (lane == nearest->waypoint.lane || !driving_lanes.contains(map.lane(lane).type)) continue;
    const LanePosition other = nearest_on(map, lane, plan);
    const double alignment = std::max(dot(other.forward, nearest->forward), dot(other.forward, facing));
    if (distance(other.centre.xy(), plan) <= least + as_good_as_nearest && alignment >= same_direction)
      candidates.push_back({other.waypoint});
  }
  // CARLA's route planner changes lane in zero distance, but roadtest's needs room or it routes round the
  // block. So a position further along the lane is a candidate too.
  if (index > 0) {
    const std::vector<Waypoint> later = map.next(nearest->waypoint, room_for_a_change);
    if (later.size() == 1) candidates.push_back({later.front()});
  }
  return candidates;
}

/// Sets `to.length` and `to.previous` from the best of the previous key point's candidates.
void relax(Candidate& to, std::span<const Candidate> from, RoutePlanner& planner) {
  for (std::size_t i = 0; i < from.size(); ++i) {
    if (from[i].length >= to.length) continue;
    const Route route = planner.plan(from[i].at, to.at);
    if (route.report.status != SearchStatus::success || from[i].length + length(route) >= to.length) continue;
    to.length = from[i].length + length(route);
    to.previous = i;
  }
}

/// Chooses one candidate for each key point by dynamic programming, to minimise the route's length.
std::vector<Waypoint> best_stops(std::span<const KeyPoint> key_points, const Map& map,
                                 RoutePlanner& planner) {
  std::vector<std::vector<Candidate>> candidates;
  for (std::size_t i = 0; i < key_points.size(); ++i) {
    candidates.push_back(candidates_for(map, i, key_points[i]));
    for (Candidate& candidate : candidates.back()) {
      if (i == 0) candidate.length = 0;
      if (i > 0) relax(candidate, candidates[i - 1], planner);
    }
    if (std::ranges::min(candidates.back(), {}, &Candidate::length).length == infinity)
      throw InputError(
          fmt::format("{} cannot be reached from the one before", describe_key_point(i, key_points[i])));
  }
  std::vector<Waypoint> stops(key_points.size());
  std::size_t best =
      std::ranges::min_element(candidates.back(), {}, &Candidate::length) - candidates.back().begin();
  for (std::size_t i = stops.size(); i-- > 0;) {
    stops[i] = candidates[i][best].at;
    best = candidates[i][best].previous;
  }
  return stops;
}

}  // namespace

DenseRoute join_key_points(std::span<const KeyPoint> key_points, const Town& town) {
  RoutePlanner planner(town);
  DenseRoute route{.stops = best_stops(key_points, town.map(), planner)};
  route.points = route_through(planner, route.stops).points;
  double so_far = 0;
  for (std::size_t i = 0; i < route.points.size(); ++i) {
    if (i > 0) so_far += distance(route.points[i - 1].pose.position, route.points[i].pose.position);
    route.distances.push_back(so_far);
  }
  return route;
}

}  // namespace roadtest
