#include "course.hpp"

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

/// A lane that a key point may use, and the shortest way there from the route's start.
struct Option {
  Waypoint at;
  double length = infinity;
  std::size_t before = 0;  ///< Among the options of the key point before.
};

std::string called(std::size_t index, const KeyPoint& point) {
  return fmt::format("key point {}, at ({:.1f}, {:.1f}),", index + 1, point.position.x, point.position.y);
}

/// The lanes that can overlap this one: those that it touches, and all in their junctions.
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

std::vector<Option> options_of(const Map& map, std::size_t index, const KeyPoint& point) {
  const Vec2 plan = point.position.xy();
  const std::optional<LanePosition> nearest = map.nearest(point.position);
  if (!nearest) throw InputError("the map has no driving lane");
  const double least = distance(nearest->centre.xy(), plan);
  if (least > furthest_from_a_lane) {
    throw InputError(fmt::format("{} is {:.1f} m from the nearest driving lane of {}", called(index, point),
                                 least, map.name()));
  }
  const Vec2 facing = point.yaw ? direction(*point.yaw) : nearest->forward;
  std::vector<Option> options{{nearest->waypoint}};
  for (const LaneId lane : lanes_around(map, nearest->waypoint.lane)) {
    if (lane == nearest->waypoint.lane || !driving_lanes.contains(map.lane(lane).type)) continue;
    const LanePosition other = nearest_on(map, lane, plan);
    const double alignment = std::max(dot(other.forward, nearest->forward), dot(other.forward, facing));
    if (distance(other.centre.xy(), plan) <= least + as_good_as_nearest && alignment >= same_direction)
      options.push_back({other.waypoint});
  }
  // CARLA's planner changes lane in no distance at all. Ours needs a little, or else it would drive a lap.
  if (index > 0) {
    const std::vector<Waypoint> later = map.next(nearest->waypoint, room_for_a_change);
    if (later.size() == 1) options.push_back({later.front()});
  }
  return options;
}

void reach(Option& to, std::span<const Option> from, RoutePlanner& planner) {
  for (std::size_t i = 0; i < from.size(); ++i) {
    if (from[i].length >= to.length) continue;
    const Route route = planner.plan(from[i].at, to.at);
    if (route.report.status != SearchStatus::success || from[i].length + length(route) >= to.length) continue;
    to.length = from[i].length + length(route);
    to.before = i;
  }
}

std::vector<Waypoint> best_stops(std::span<const KeyPoint> key_points, const Map& map,
                                 RoutePlanner& planner) {
  std::vector<std::vector<Option>> options;
  for (std::size_t i = 0; i < key_points.size(); ++i) {
    options.push_back(options_of(map, i, key_points[i]));
    for (Option& option : options.back()) {
      if (i == 0) option.length = 0;
      if (i > 0) reach(option, options[i - 1], planner);
    }
    if (std::ranges::min(options.back(), {}, &Option::length).length == infinity)
      throw InputError(fmt::format("{} cannot be reached from the one before", called(i, key_points[i])));
  }
  std::vector<Waypoint> stops(key_points.size());
  std::size_t best = std::ranges::min_element(options.back(), {}, &Option::length) - options.back().begin();
  for (std::size_t i = stops.size(); i-- > 0;) {
    stops[i] = options[i][best].at;
    best = options[i][best].before;
  }
  return stops;
}

}  // namespace

Course join(std::span<const KeyPoint> key_points, const Town& town) {
  RoutePlanner planner(town);
  Course course{.stops = best_stops(key_points, town.map(), planner)};
  course.points = route_through(planner, course.stops).points;
  double so_far = 0;
  for (std::size_t i = 0; i < course.points.size(); ++i) {
    if (i > 0) so_far += distance(course.points[i - 1].pose.position, course.points[i].pose.position);
    course.distances.push_back(so_far);
  }
  return course;
}

}  // namespace roadtest
