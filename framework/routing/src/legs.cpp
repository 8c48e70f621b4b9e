#include "legs.hpp"

#include <algorithm>
#include <cmath>

#include "change_stretches.hpp"

namespace roadtest {
namespace {

constexpr double shortening_step = 0.5;  ///< Metres.

/// Places lane changes of at most `size` metres between the legs of one lane section. The first leg's start
/// and the last leg's end must already be set. Returns whether all the changes fit.
bool place_changes(const Map& map, const RouteGraph& graph, std::span<const LaneStep> steps,
                   std::span<RouteLeg> legs, double size) {
  const Lane& lane = map.lane(legs.front().lane);
  double progress = lane.progress(legs.front().from_s);
  for (std::size_t i = 1; i < legs.size(); ++i) {
    const auto room = room_to_change(graph.lane(legs[i - 1].lane).changes(*steps[i].change), progress);
    if (!room) return false;
    // Converting s to progress and back can round, which could put a leg's end before its start.
    const auto s_at = [&](double at) {
      const auto [low, high] = std::minmax(legs.front().from_s, legs.back().to_s);
      return std::clamp(lane.s_after(at), low, high);
    };
    legs[i - 1].to_s = room->from == progress ? legs[i - 1].from_s : s_at(room->from);
    progress = std::min(room->from + size, room->to);
    legs[i].from_s = s_at(progress);
  }
  return progress <= lane.progress(legs.back().to_s);
}

/// Collects a route's points, and drops any optional point that is within half a step of another point.
class PointList {
 public:
  PointList(const Map& map, double resolution) : map_(map), least_gap_(resolution / 2) {}

  /// Adds a regular sample unless it is too near the previous point. `travelled` is the s covered since the
  /// route's start.
  void add_optional(Waypoint at, RoadOption option, double travelled) {
    if (travelled - last_travelled_ >= least_gap_) append(at, option, travelled, true);
  }

  /// Adds a point that the route must contain. If the last point has the same waypoint, only updates its
  /// option.
  void add_required(Waypoint at, RoadOption option, double travelled) {
    if (last_is_optional_ && travelled - last_travelled_ < least_gap_) points_.pop_back();
    if (points_.empty() || points_.back().waypoint != at) return append(at, option, travelled, false);
    if (option != RoadOption::lane_follow) points_.back().option = option;
  }

  void reserve(std::size_t count) { points_.reserve(count); }
  std::vector<RoutePoint> take() { return std::move(points_); }

 private:
  void append(Waypoint at, RoadOption option, double travelled, bool is_optional) {
    points_.push_back({at, map_.pose(at), option});
    last_travelled_ = travelled;
    last_is_optional_ = is_optional;
  }

  const Map& map_;
  double least_gap_;
  std::vector<RoutePoint> points_;
  double last_travelled_ = 0;
  bool last_is_optional_ = false;
};

double s_along(const RouteLeg& leg) { return std::abs(leg.to_s - leg.from_s); }

}  // namespace

std::vector<RouteLeg> build_legs(const Map& map, const RouteGraph& graph, std::span<const LaneStep> steps,
                                 Waypoint from, Waypoint to) {
  std::vector<RouteLeg> legs;
  legs.reserve(steps.size());
  for (const LaneStep& step : steps) {
    legs.push_back({step.lane, map.lane(step.lane).entry_s(), map.lane(step.lane).exit_s()});
  }
  legs.front().from_s = from.s;
  legs.back().to_s = to.s;

  for (std::size_t first = 0, count = 1; first < steps.size(); first += count) {
    for (count = 1; first + count < steps.size() && steps[first + count].change;) ++count;
    // Shorten the lane changes until they fit. The search has already checked that the shortest length does.
    double size = preferred_lane_change;
    while (!place_changes(map, graph, steps.subspan(first, count), std::span(legs).subspan(first, count),
                          size) &&
           size > shortest_lane_change) {
      size -= shortening_step;
    }
  }
  return legs;
}

std::vector<RoutePoint> trace_points(const Map& map, std::span<const LaneStep> steps,
                                     std::span<const RouteLeg> legs, std::span<const RoadOption> options,
                                     double resolution) {
  double total = 0;
  for (const RouteLeg& leg : legs) total += s_along(leg);
  PointList points(map, resolution);
  points.reserve(static_cast<std::size_t>(total / resolution) + 2 * legs.size());

  double travelled = 0;
  for (std::size_t i = 0; i < legs.size(); ++i) {
    const RouteLeg& leg = legs[i];
    const Waypoint first{leg.lane, leg.from_s};
    if (const std::optional<Side> side = steps[i].change) {
      points.add_required({legs[i - 1].lane, legs[i - 1].to_s}, change_to(*side), travelled);
      travelled += std::abs(leg.from_s - legs[i - 1].to_s);
      points.add_required(first, change_to(*side), travelled);
    } else if (i == 0 || options[i] != options[i - 1]) {
      points.add_required(first, options[i], travelled);
    } else {
      points.add_optional(first, options[i], travelled);
    }
    const double sign = map.lane(leg.lane).with_s ? 1 : -1;
    for (std::int64_t number = 1; static_cast<double>(number) * resolution < s_along(leg); ++number) {
      const double along = static_cast<double>(number) * resolution;
      points.add_optional({leg.lane, leg.from_s + sign * along}, options[i], travelled + along);
    }
    travelled += s_along(leg);
  }
  points.add_required({legs.back().lane, legs.back().to_s}, options.back(), travelled);
  return points.take();
}

}  // namespace roadtest
