#include "roadtest/geometry/sweep.hpp"

#include <algorithm>
#include <cmath>

#include <gtest/gtest.h>

#include "roadtest/base/random.hpp"
#include "roadtest/geometry/units.hpp"

namespace roadtest {
namespace {

MovingBox moving_car(Vec2 at, double yaw, double speed) {
  const Vec2 forward{std::cos(yaw), std::sin(yaw)};
  return {{with_z(at, 0), forward, {2, 1, 0.75}}, forward * speed};
}

/// A car that has turned right by `angle` on a circle round the origin.
MovingBox circling_car(double radius, double angle, double speed) {
  return moving_car({radius * std::sin(angle), -radius * std::cos(angle)}, angle, speed);
}

Sweep standing_post(Vec2 at) {
  const MovingBox post{{with_z(at, 0), {1, 0}, {0, 0, 1}}, {}};
  return {post, post, 1};
}

TEST(Sweep, FollowsACircleAtConstantAcceleration) {
  // From 4 m/s at 6 m/s²: 2.75 m after half a second, and 7 m after a whole one.
  const Box middle = Sweep(circling_car(10, 0, 4), circling_car(10, 0.7, 10), 1).at(0.5);
  const Box expected = circling_car(10, 0.275, 0).box;
  EXPECT_NEAR(distance(middle.centre, expected.centre), 0, 1e-9);
  EXPECT_NEAR(distance(middle.forward, expected.forward), 0, 1e-9);
}

TEST(Sweep, IgnoresSpeedsThatTheDistanceDoesNotBearOut) {
  EXPECT_NEAR(Sweep(moving_car({0, 0}, 0, 0), moving_car({10, 0}, 0, 10), 1).at(0.5).centre.x, 5, 1e-9);
  EXPECT_NEAR(Sweep(moving_car({0, 0}, 0, 36), moving_car({10, 0}, 0, 36), 1).at(0.2).centre.x, 2, 1e-9);
}

TEST(Sweep, MeasuresTheClearanceInsideAndOutsideABend) {
  const Sweep car(circling_car(20, -0.5, 20), circling_car(20, 0.5, 20), 1);
  EXPECT_NEAR(least_clearance(car, standing_post({0, -18.5})), 0.5, 1e-3);
  EXPECT_NEAR(least_clearance(car, standing_post({0, -22})), 22 - std::hypot(21, 2), 1e-3);
  EXPECT_EQ(least_clearance(car, standing_post({0, -20.9})), 0);
}

TEST(Sweep, DoesNotSpinABoxWhoseHeadingFlips) {
  const Sweep car(moving_car({0, 0}, 0, 1), moving_car({-1, 0}, pi, 1), 1);
  EXPECT_NEAR(least_clearance(car, standing_post({0, 1.2})), 0.2, 1e-3);
}

TEST(Sweep, AgreesWithDenseSamplingAndStaysWithinItsDeviation) {
  Random random = Random::stream(1, "sweeps");
  const auto any_car = [&] {
    return moving_car({random.uniform(-9, 9), random.uniform(-9, 9)}, random.uniform(-pi, pi),
                      random.uniform(0, 20));
  };
  constexpr int samples = 4000;
  for (int trial = 0; trial < 100; ++trial) {
    const MovingBox from = any_car();
    const MovingBox to = any_car();
    const Sweep a(from, to, 1);
    const MovingBox other = any_car();
    const Sweep b(other, any_car(), 1);
    double least = infinity;
    double deviation = 0;
    for (int i = 0; i <= samples; ++i) {
      const double fraction = static_cast<double>(i) / samples;
      const Box box = a.at(fraction);
      least = std::min(least, clearance(box, b.at(fraction)));
      Box uniform = to.box;
      uniform.centre = lerp(from.box.centre, to.box.centre, fraction);
      for (const Vec2 corner : corners(box))
        deviation = std::max(deviation, distance(corner, nearest_point(uniform, corner)));
    }
    EXPECT_NEAR(least_clearance(a, b), least, 2e-3) << trial;
    EXPECT_LE(deviation, sweep_deviation(from, to, 1)) << trial;
  }
}

}  // namespace
}  // namespace roadtest
