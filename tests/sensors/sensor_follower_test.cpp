#include "roadtest/sensors/sensor_follower.hpp"

#include <map>

#include <gtest/gtest.h>

#include "two_cars.hpp"

namespace roadtest::sensor_follower_test {
namespace {

using namespace rig_test;
using Heights = std::map<int, double>;

/// A sensor that reads on every fourth tick.
SensorAttached slow_sensor(double height, SensorOptions options = ImuOptions{}) {
  return {{"slow", options, {{0, 0, height}}, 4 * time_step}, 1, time_step};
}

/// The sensor's height on each of the first ten ticks that has a reading, given the events by tick.
Heights readings_after(std::map<int, std::vector<Event>> events) {
  TwoCars cars;
  SensorFollower follower(ego, "slow");
  Heights heights;
  for (int tick = 0; tick < 10; ++tick) {
    cars.frame.events = events[tick];
    follower.follow(cars.frame, cars.rig);
    cars.tick();
    if (const Reading* reading = follower.id() ? cars.rig.reading(*follower.id()) : nullptr)
      heights[tick] = reading->transform.position.z;
  }
  return heights;
}

TEST(SensorFollower, AMovedSensorKeepsItsClockAndAnotherStartsAnew) {
  const std::vector<Event> first{{ego, slow_sensor(1)}};
  EXPECT_EQ(readings_after({{1, first}, {3, {{ego, slow_sensor(2)}}}}), (Heights{{1, 1}, {5, 2}, {9, 2}}));
  EXPECT_EQ(readings_after({{1, first}, {3, {{ego, slow_sensor(2, GnssOptions{})}}}}),
            (Heights{{1, 1}, {3, 2}, {7, 2}}));
}

TEST(SensorFollower, ADetachedSensorIsSilentUntilItStartsAnew) {
  const Event attached{ego, slow_sensor(1)};
  const Event detached{ego, SensorDetached{"slow"}};
  EXPECT_EQ(readings_after({{0, {attached}}, {2, {detached}}, {7, {attached}}}), (Heights{{0, 1}, {7, 1}}));
  EXPECT_EQ(readings_after({{0, {attached}}, {2, {detached, attached}}}), (Heights{{0, 1}, {2, 1}, {6, 1}}));
}

TEST(SensorFollower, IgnoresOtherActorsAndNames) {
  const std::vector<Event> others{
      {lead, slow_sensor(2)}, {lead, SensorDetached{"slow"}}, {ego, SensorDetached{"fast"}}};
  EXPECT_EQ(readings_after({{0, {{ego, slow_sensor(1)}}}, {2, others}}), (Heights{{0, 1}, {4, 1}, {8, 1}}));
}

}  // namespace
}  // namespace roadtest::sensor_follower_test
