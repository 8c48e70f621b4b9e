#include <cmath>
#include <vector>

#include "road_shape.hpp"
#include "roadtest/base/random.hpp"
#include "roadtest/geometry/angle.hpp"
#include "roadtest/geometry/units.hpp"
#include "roadtest/map/opendrive.hpp"
#include "towns.hpp"

namespace roadtest {
namespace {

constexpr std::size_t query_count = 4096;

/// Spread evenly over the length of the driving lanes.
std::vector<Waypoint> random_waypoints(const Map& map, Random& random) {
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

/// Seven in ten lie within 2 m of a lane's centre, two within 15 m, and one within 200 m.
std::vector<Vec3> random_points(const Map& map, Random& random) {
  std::vector<Vec3> points;
  for (const Waypoint at : random_waypoints(map, random)) {
    const double draw = random.uniform();
    const double reach = random.uniform() * (draw < 0.7 ? 2 : draw < 0.9 ? 15 : 200);
    points.push_back(map.pose(at).position + with_z(direction(random.uniform(-pi, pi)) * reach, 0.5));
  }
  return points;
}

template <class MakeQueries, class Answer>
void time_queries(benchmark::State& state, const MakeQueries& make_queries, const Answer& answer) {
  const auto file = bench::carla_town(state, "Town04");
  if (!file) return;
  const Map map = load_opendrive(*file);
  Random random = Random::stream(1, "queries");
  const auto queries = make_queries(map, random);
  std::size_t next = 0;
  for ([[maybe_unused]] auto iteration : state)
    benchmark::DoNotOptimize(answer(map, queries[next++ % query_count]));
}

void load_town04(benchmark::State& state) {
  const auto file = bench::carla_town(state, "Town04");
  if (!file) return;
  for ([[maybe_unused]] auto iteration : state) benchmark::DoNotOptimize(load_opendrive(*file));
}
BENCHMARK(load_town04)->Unit(benchmark::kMillisecond);

void lane_pose(benchmark::State& state) {
  time_queries(state, random_waypoints, [](const Map& map, Waypoint at) { return map.pose(at); });
}
BENCHMARK(lane_pose);

void nearest_waypoint(benchmark::State& state) {
  time_queries(state, random_points, [](const Map& map, Vec3 point) { return map.nearest(point); });
}
BENCHMARK(nearest_waypoint);

void lane_under_point(benchmark::State& state) {
  time_queries(state, random_points, [](const Map& map, Vec3 point) { return map.lane_under(point); });
}
BENCHMARK(lane_under_point);

/// Drives of 256 ticks at 36 km/h, each of which starts with one search.
void follow_lane(benchmark::State& state) {
  const auto drives = [](const Map& map, Random& random) {
    std::vector<std::pair<bool, LanePosition>> steps;
    for (const Waypoint start : random_waypoints(map, random)) {
      std::vector<Waypoint> ahead{start};
      for (int tick = 0; tick < 256 && !ahead.empty() && steps.size() < query_count; ++tick) {
        steps.emplace_back(tick == 0, map.position(ahead.front()));
        ahead = map.next(ahead[random.below(ahead.size())], 0.5);
        if (!ahead.empty()) ahead = {ahead[random.below(ahead.size())]};
      }
    }
    return steps;
  };
  LanePosition last;
  time_queries(state, drives, [&](const Map& map, const auto& step) {
    const auto& [first, at] = step;
    last = first ? at : map.follow(last, at.centre + with_z(right_of(at.forward) * 0.1, 0), at.forward);
    return last.offset;
  });
}
BENCHMARK(follow_lane);

/// CARLA's orientation, which takes the lateral slope and the grade for angles.
Pose slope_as_angle(const TrackPoint& point) {
  return {point.position, wrapped(point.reference.heading + point.velocity.y), -point.rise};
}

Pose true_tangent(const TrackPoint& point) { return point.pose(true); }

/// Both ways place the centre alike. The counter is the worst error of yaw against finite differences.
void orientation(benchmark::State& state, Pose (*orient)(const TrackPoint&),
                 const decltype(Geometry::shape)& curve) {
  constexpr int length = 64;
  const RoadShape road{{{.length = length, .shape = curve}}, {{.b = 0.05}}, {}};
  const auto centre = [&](double s) { return road.at(s, {.a = 1.75, .b = 0.2}, s); };
  double worst = 0;
  for (int s = 1; s < length; ++s) {
    const Pose pose = orient(centre(s));
    const Vec3 step = centre(s + 1e-4).position - centre(s - 1e-4).position;
    worst = std::max(worst, to_degrees(std::abs(wrapped(pose.yaw - angle_of(step.xy())))));
    if (pose.position != centre(s).position) state.SkipWithError("the centre moved");
  }
  if ((worst < 1e-4) != (orient == true_tangent)) state.SkipWithError("only the true tangent should match");
  state.counters["yaw_error_degrees"] = worst;
  int next = 0;
  for ([[maybe_unused]] auto iteration : state) benchmark::DoNotOptimize(orient(centre(next++ % length)));
}

const Arc arc{0.01};
const Spiral spiral(0, 0.02, 64);
const CubicCurve poly3 = CubicCurve::graph_of({.c = 0.004}, 64);
const CubicCurve param_poly3({.b = 50, .c = 10}, {.c = 20, .d = -4}, 1, 64);

BENCHMARK_CAPTURE(orientation, line_true_tangent, true_tangent, Line{});
BENCHMARK_CAPTURE(orientation, line_slope_as_angle, slope_as_angle, Line{});
BENCHMARK_CAPTURE(orientation, arc_true_tangent, true_tangent, arc);
BENCHMARK_CAPTURE(orientation, arc_slope_as_angle, slope_as_angle, arc);
BENCHMARK_CAPTURE(orientation, spiral_true_tangent, true_tangent, spiral);
BENCHMARK_CAPTURE(orientation, spiral_slope_as_angle, slope_as_angle, spiral);
BENCHMARK_CAPTURE(orientation, poly3_true_tangent, true_tangent, poly3);
BENCHMARK_CAPTURE(orientation, poly3_slope_as_angle, slope_as_angle, poly3);
BENCHMARK_CAPTURE(orientation, param_poly3_true_tangent, true_tangent, param_poly3);
BENCHMARK_CAPTURE(orientation, param_poly3_slope_as_angle, slope_as_angle, param_poly3);

}  // namespace
}  // namespace roadtest
