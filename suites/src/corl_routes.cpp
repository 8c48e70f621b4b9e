#include "corl_routes.hpp"

#include <algorithm>
#include <cmath>

#include "roadtest/base/random.hpp"
#include "roadtest/geometry/angle.hpp"
#include "roadtest/routing/route_planner.hpp"

namespace roadtest {
namespace {

constexpr std::uint64_t fixed_seed = 2017;
constexpr std::size_t lengths_per_route = 20;
constexpr std::size_t tries_per_length = 100;
constexpr double clear_of_ends = 6;  ///< Keeps a car's body out of junctions, and behind their lines.

/// What a task asks of a route.
struct Definition {
  std::string_view stream;
  double shortest;
  double longest;
  std::optional<std::ptrdiff_t> turns{};  ///< Left or right, at junctions.
  double most_bending = infinity;         ///< Along the whole route, in radians.
};

/// The lengths span the paper's means, which are 200, 400 and 770 m on Town01 and about half that on Town02.
Definition definition_of(CorlTask task) {
  if (task == CorlTask::straight) return {"straight", 80, 300, 0, from_degrees(15)};
  if (task == CorlTask::one_turn) return {"one turn", 120, 600, 1, from_degrees(120)};
  return {"navigation", 200, 1300};
}

/// For a map that is small, or has no straight road.
Definition loosened(Definition definition) {
  constexpr double shortest = 20;
  return {definition.stream, shortest, definition.longest, definition.turns};
}

double bending_of(const Route& route) {
  double bending = 0;
  for (std::size_t i = 1; i < route.points.size(); ++i)
    bending += std::abs(wrapped(route.points[i].pose.yaw - route.points[i - 1].pose.yaw));
  return bending;
}

bool suits(const Route& route, const Definition& task, double wanted_length) {
  constexpr double near_enough = 0.9;
  if (route.report.status != SearchStatus::success) return false;
  // A lap that ends where it began would be won by standing still.
  if (distance(route.points.front().pose.position, route.points.back().pose.position) < 2 * clear_of_ends)
    return false;
  const auto turns = std::ssize(route.turns) - std::ranges::count(route.turns, RoadOption::straight);
  return turns == task.turns.value_or(turns) && length(route) >= near_enough * wanted_length &&
         bending_of(route) <= task.most_bending;
}

/// Picks a start anywhere between junctions, and a goal by driving on from it at random.
class Draw {
 public:
  explicit Draw(const Town& town) : map_(town.map()), planner_(town) {
    for (std::size_t i = 0; i < map_.lanes().size(); ++i) {
      const Lane& lane = map_.lanes()[i];
      if (lane.junction || !driving_lanes.contains(lane.type)) continue;
      lanes_.push_back(id_at<LaneId>(i));
      ends_.push_back(lane.length() + (ends_.empty() ? 0 : ends_.back()));
    }
  }

  std::vector<Route> routes(const Definition& task, std::size_t count) {
    Random random = Random::stream(fixed_seed, task.stream);
    std::vector<Route> routes;
    for (std::size_t tries = 0; !lanes_.empty() && tries < count * lengths_per_route; ++tries) {
      if (auto found = route(task, random.uniform(task.shortest, task.longest), random))
        routes.push_back(std::move(*found));
      if (routes.size() == count) return routes;
    }
    return {};
  }

 private:
  /// A short drive suits a task more often than a long one, so each length gets many tries.
  std::optional<Route> route(const Definition& task, double length, Random& random) {
    for (std::size_t tries = 0; tries < tries_per_length; ++tries) {
      const Waypoint from = start(random);
      const std::optional<Waypoint> to = has_room(from) ? wander(from, length, random) : std::nullopt;
      if (!to || !has_room(*to)) continue;
      if (Route route = planner_.plan(from, *to); suits(route, task, length)) return route;
    }
    return std::nullopt;
  }

  Waypoint start(Random& random) const {
    const double place = random.uniform(0, ends_.back());
    const auto end = std::ranges::lower_bound(ends_, place);
    const LaneId lane = lanes_[end - ends_.begin()];
    return {lane, map_.lane(lane).s_after(std::min(*end - place, map_.lane(lane).length()))};
  }

  std::optional<Waypoint> wander(Waypoint at, double distance, Random& random) const {
    constexpr double longest_stride = 20;
    const double strides = std::ceil(distance / longest_stride);
    for (int i = 0; i < strides; ++i) {
      const std::vector<Waypoint> ways = map_.next(at, distance / strides);
      if (ways.empty()) return std::nullopt;
      at = ways[random.below(ways.size())];
    }
    return at;
  }

  bool has_room(Waypoint at) const {
    constexpr double narrowest = 2.5;
    const auto is_open_road = [&](Waypoint point) {
      const Lane& lane = map_.lane(point.lane);
      return !lane.junction && driving_lanes.contains(lane.type) && map_.width(point) >= narrowest;
    };
    const auto goes_on = [&](const std::vector<Waypoint>& ways) {
      return !ways.empty() && std::ranges::all_of(ways, is_open_road);
    };
    return is_open_road(at) && goes_on(map_.next(at, clear_of_ends)) &&
           goes_on(map_.previous(at, clear_of_ends));
  }

  const Map& map_;
  RoutePlanner planner_;
  std::vector<LaneId> lanes_;
  std::vector<double> ends_;  ///< Of those lanes, laid end to end.
};

}  // namespace

std::vector<Route> draw_routes(const Town& town, CorlTask task, std::size_t count) {
  Draw draw(town);
  std::vector<Route> routes = draw.routes(definition_of(task), count);
  return routes.empty() ? draw.routes(loosened(definition_of(task)), count) : routes;
}

}  // namespace roadtest
