#include <cmath>

#include <benchmark/benchmark.h>

#include "road_shape.hpp"
#include "roadtest/geometry/angle.hpp"
#include "roadtest/geometry/units.hpp"

namespace roadtest {
namespace {

/// CARLA's orientation formula, which treats the lateral slope and the grade as angles.
Pose slope_as_angle(const TrackPoint& point) {
  return {point.position, wrapped(point.reference.heading + point.velocity.y), -point.rise};
}

Pose true_tangent(const TrackPoint& point) { return point.pose(true); }

/// Times an orientation formula. The counter is its worst yaw error against finite differences.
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
