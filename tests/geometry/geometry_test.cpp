#include <set>
#include <vector>

#include <gtest/gtest.h>

#include "roadtest/base/random.hpp"
#include "roadtest/geometry/angle.hpp"
#include "roadtest/geometry/box.hpp"
#include "roadtest/geometry/point_grid.hpp"
#include "roadtest/geometry/polygon.hpp"
#include "roadtest/geometry/units.hpp"

namespace roadtest {
namespace {

Box car(double x, double y, double yaw_degrees = 0, double z = 0) {
  return {.centre = {x, y, z}, .forward = direction(from_degrees(yaw_degrees)), .half_size = {2, 1, 1}};
}

TEST(Angle, AgreesWithTheCLibrary) {
  Random random(12345);
  for (int i = 0; i < 100000; ++i) {
    const double angle = random.uniform(-1000, 1000);
    ASSERT_NEAR(direction(angle).x, std::cos(angle), 4e-16) << angle;
    ASSERT_NEAR(direction(angle).y, std::sin(angle), 4e-16) << angle;
    const Vec2 v{random.uniform(-9, 9), random.uniform(-9, 9)};
    ASSERT_NEAR(angle_of(v), std::atan2(v.y, v.x), 9e-16);
  }
}

TEST(Angle, IsExactOnTheAxes) {
  EXPECT_EQ(direction(0), (Vec2{1, 0}));
  EXPECT_EQ(angle_of({0, 0}), 0);
  EXPECT_EQ(angle_of({0, 2}), pi / 2);
  EXPECT_EQ(angle_of({-2, 0}), pi);
  EXPECT_NEAR(wrapped(from_degrees(350)), from_degrees(-10), 1e-15);
}

TEST(Box, ClearanceIsBetweenBodies) {
  EXPECT_DOUBLE_EQ(clearance(car(0, 0), car(10, 0)), 6);
  EXPECT_DOUBLE_EQ(clearance(car(0, 0), car(7, 6)), 5);
  EXPECT_NEAR(clearance(car(0, 0), car(10, 0, 90)), 7, 1e-12);
  EXPECT_EQ(clearance(car(0, 0), car(0, 0, 90)), 0);
}

TEST(Box, OneOnABridgeDoesNotTouchOneBelow) {
  EXPECT_TRUE(touch(car(0, 0), car(1, 0, 45, 1.9)));
  EXPECT_FALSE(touch(car(0, 0), car(1, 0, 45, 5)));
  EXPECT_DOUBLE_EQ(clearance(car(0, 0), car(1, 0, 45, 5)), 3);
}

TEST(Box, TimeToCollisionSeesACrossingPathAndANearMiss) {
  EXPECT_DOUBLE_EQ(time_to_collision(car(0, 0), {5, 0}, car(10, 0), {2, 0}), 2);
  EXPECT_NEAR(time_to_collision(car(0, 0), {10, 0}, car(23, -23, 90), {0, 10}), 2, 1e-12);
  EXPECT_EQ(time_to_collision(car(0, 0), {10, 0}, car(23, -50, 90), {0, 10}), infinity);
  EXPECT_EQ(time_to_collision(car(0, 0), {2, 0}, car(10, 0), {5, 0}), infinity);
}

TEST(Polygon, HandlesAConcaveOutline) {
  const std::vector<Vec2> ell{{0, 0}, {4, 0}, {4, 1}, {1, 1}, {1, 4}, {0, 4}};
  EXPECT_TRUE(contains(ell, {3, 0.5}));
  EXPECT_FALSE(contains(ell, {3, 3}));
  EXPECT_DOUBLE_EQ(distance(ell, {3, 3}), 2);
  EXPECT_DOUBLE_EQ(signed_area(ell), 7);
}

TEST(Polygon, SegmentsCrossOnlyWithinTheirEnds) {
  EXPECT_EQ(crossing({{0, 0}, {4, 0}}, {{1, -1}, {1, 1}}), 0.25);
  EXPECT_FALSE(crossing({{0, 0}, {4, 0}}, {{1, 1}, {1, 2}}));
}

TEST(PointGrid, FindsWhatAScanFindsOnceEach) {
  Random random(777);
  std::vector<PointGrid::Entry> entries;
  entries.reserve(500);
  for (std::uint32_t i = 0; i < 500; ++i)
    entries.push_back({{random.uniform(-99, 99), random.uniform(-99, 99)}, i});
  PointGrid grid(8);
  grid.assign(entries);
  for (const double radius : {0.0, 3.0, 20.0, 1e12}) {
    for (int query = 0; query < 50; ++query) {
      const Vec2 centre = entries[query].point;
      std::multiset<std::uint32_t> expected;
      std::multiset<std::uint32_t> found;
      for (const auto& entry : entries) {
        if (distance(entry.point, centre) <= radius) expected.insert(entry.item);
      }
      grid.for_each_within(centre, radius, [&](std::uint32_t item) { found.insert(item); });
      ASSERT_EQ(found, expected);
    }
  }
}

}  // namespace
}  // namespace roadtest
