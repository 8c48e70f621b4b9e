#include "corl_routes.hpp"

#include <algorithm>
#include <cmath>

#include "roadtest/base/random.hpp"
#include "roadtest/geometry/angle.hpp"
#include "roadtest/geometry/units.hpp"
#include "roadtest/routing/route_planner.hpp"

namespace roadtest {
namespace {

constexpr std::uint64_t fixed_seed = 2017;
constexpr std::size_t lengths_per_route = 20;
constexpr std::size_t tries_per_length = 100;
/// The least distance from a start or a goal to a junction, in metres.
constexpr double junction_clearance = 6;

/// What a task requires of a route.
struct RouteCriteria {
  std::string_view stream;  ///< The name of the random stream that the routes are sampled from.
  double shortest;
  double longest;
  std::optional<std::ptrdiff_t> turns{};  ///< The exact number of turns at junctions, if fixed.
  double most_bending = infinity;         ///< The limit on the sum of heading changes, in radians.
};

/// Each task's range of lengths includes the paper's mean: 200, 400 and 770 m on Town01, and about half that
/// on Town02.
RouteCriteria criteria_of(CorlTask task) {
  if (task == CorlTask::straight) return {"straight", 80, 300, 0, from_degrees(15)};
  if (task == CorlTask::one_turn) return {"one turn", 120, 600, 1, from_degrees(120)};
  return {"navigation", 200, 1300};
}

/// Fallback criteria for a map that is small or has no straight road: shorter routes, and any bending.
RouteCriteria relaxed(RouteCriteria criteria) {
  constexpr double shortest = 20;
  return {criteria.stream, shortest, criteria.longest, criteria.turns};
}

double bending_of(const Route& route) {
  double bending = 0;
  for (std::size_t i = 1; i < route.points.size(); ++i)
    bending += std::abs(wrapped(route.points[i].pose.yaw - route.points[i - 1].pose.yaw));
  return bending;
}

bool suits(const Route& route, const RouteCriteria& task, double wanted_length) {
  constexpr double near_enough = 0.9;
  if (route.report.status != SearchStatus::success) return false;
  // Rejects a route that ends near its start, since a vehicle would reach the goal by standing still.
  if (distance(route.points.front().pose.position, route.points.back().pose.position) <
      2 * junction_clearance)
    return false;
  const auto turns = std::ssize(route.turns) - std::ranges::count(route.turns, RoadOption::straight);
  return turns == task.turns.value_or(turns) && length(route) >= near_enough * wanted_length &&
         bending_of(route) <= task.most_bending;
}

/// Rejection sampling of routes: a start uniform over the lanes outside junctions, and a goal by a random
/// walk.
class RouteSampler {
 public:
  explicit RouteSampler(const Town& town) : map_(town.map()), planner_(town) {
    for (std::size_t i = 0; i < map_.lanes().size(); ++i) {
      const Lane& lane = map_.lanes()[i];
      if (lane.junction || !driving_lanes.contains(lane.type)) continue;
      lanes_.push_back(id_at<LaneId>(i));
      cumulative_lengths_.push_back(lane.length() +
                                    (cumulative_lengths_.empty() ? 0 : cumulative_lengths_.back()));
    }
  }

  std::vector<Route> routes(const RouteCriteria& task, std::size_t count) {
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
  /// Samples a route of about `length` metres. The length is kept between tries: drawing a new one would
  /// favour short routes, which meet the criteria more often.
  std::optional<Route> route(const RouteCriteria& task, double length, Random& random) {
    for (std::size_t tries = 0; tries < tries_per_length; ++tries) {
      const Waypoint from = start(random);
      const std::optional<Waypoint> to = has_room(from) ? random_walk(from, length, random) : std::nullopt;
      if (!to || !has_room(*to)) continue;
      if (Route route = planner_.plan(from, *to); suits(route, task, length)) return route;
    }
    return std::nullopt;
  }

  Waypoint start(Random& random) const {
    const double place = random.uniform(0, cumulative_lengths_.back());
    const auto end = std::ranges::lower_bound(cumulative_lengths_, place);
    const LaneId lane = lanes_[end - cumulative_lengths_.begin()];
    return {lane, map_.lane(lane).s_after(std::min(*end - place, map_.lane(lane).length()))};
  }

  std::optional<Waypoint> random_walk(Waypoint at, double distance, Random& random) const {
    constexpr double longest_stride = 20;
    const double strides = std::ceil(distance / longest_stride);
    for (int i = 0; i < strides; ++i) {
      const std::vector<Waypoint> branches = map_.next(at, distance / strides);
      if (branches.empty()) return std::nullopt;
      at = branches[random.below(branches.size())];
    }
    return at;
  }

  /// True if the lane is wide enough for a car, and free of junctions just before and after `at`.
  bool has_room(Waypoint at) const {
    constexpr double narrowest = 2.5;
    const auto is_open_road = [&](Waypoint point) {
      const Lane& lane = map_.lane(point.lane);
      return !lane.junction && driving_lanes.contains(lane.type) && map_.width(point) >= narrowest;
    };
    const auto continues = [&](const std::vector<Waypoint>& branches) {
      return !branches.empty() && std::ranges::all_of(branches, is_open_road);
    };
    return is_open_road(at) && continues(map_.next(at, junction_clearance)) &&
           continues(map_.previous(at, junction_clearance));
  }

  const Map& map_;
  RoutePlanner planner_;
  std::vector<LaneId> lanes_;
  std::vector<double> cumulative_lengths_;  ///< The cumulative lengths of `lanes_`.
};

}  // namespace

std::vector<Route> sample_routes(const Town& town, CorlTask task, std::size_t count) {
  RouteSampler sampler(town);
  std::vector<Route> routes = sampler.routes(criteria_of(task), count);
  return routes.empty() ? sampler.routes(relaxed(criteria_of(task)), count) : routes;
}

}  // namespace roadtest
