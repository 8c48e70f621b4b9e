#include <cmath>

#include <gtest/gtest.h>

#include "roadtest/sensors/geolocation.hpp"
#include "two_cars.hpp"

namespace roadtest::gnss_imu_test {
namespace {

using namespace rig_test;

constexpr double g = 9.81;

Map map_at(const std::string& geo_reference) {
  return parse_opendrive(test::map_xml("<header><geoReference>" + geo_reference + "</geoReference></header>" +
                                       test::RoadXml{}.text()));
}

testing::AssertionResult is_near(Vec3 value, Vec3 expected, double tolerance = 1e-9) {
  if (distance(value, expected) <= tolerance) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "it is " << value.x << ", " << value.y << ", " << value.z;
}

Vec3 as_vector(const GeoLocation& place) { return {place.latitude, place.longitude, place.altitude}; }

TEST(Geolocation, FollowsCarlasTwoFormulas) {
  const Map map = map_at("+proj=tmerc +lat_0=-3.39e+1\n+lon_0=151.2 +k=1");
  const double latitude = from_degrees(-33.9);
  for (const Vec3 point : {Vec3{}, Vec3{300, -4000, 12}, Vec3{-9e4, 2e5, -3}}) {
    const Vec3 turn = point / (0.9996 * 6378137);
    EXPECT_TRUE(
        is_near(as_vector(geolocation(map, point)),
                {to_degrees(std::asin(std::sin(latitude + turn.y) / std::cosh(turn.x))),
                 151.2 + to_degrees(std::atan2(std::sinh(turn.x), std::cos(latitude + turn.y))), point.z},
                1e-12));
    const Vec3 old = point / (6378137 * std::cos(latitude));
    EXPECT_TRUE(is_near(as_vector(geolocation(map, point, GeoProjection::carla_0_9_15)),
                        {to_degrees(std::atan(std::sinh(std::asinh(std::tan(latitude)) - old.y))),
                         151.2 + to_degrees(old.x), point.z},
                        1e-12));
  }
}

TEST(Geolocation, UsesCarlasDefaultOriginUnlessTheMapNamesBothAngles) {
  for (const char* text : {"", "+lat_0=10", "+proj=utm +zone=32"})
    EXPECT_TRUE(is_near(as_vector(geolocation(map_at(text), {})), {42, 2, 0})) << text;
  EXPECT_THROW(geolocation(map_at("+lat_0=90 +lon_0=0"), {}), InputError);
}

TEST(Gnss, AddsBiasAndNoiseToThePlaceOfItsMount) {
  TwoCars cars;
  const GnssOptions options{
      .stddev = {1e-5, 3e-5, 2}, .bias = {1e-3, -2e-3, 5}, .projection = GeoProjection::carla_0_9_15};
  const SensorId gnss = cars.attach({"gnss", options, {{1, 0, 2}}});
  cars.state(ego).pose = {{100, 500, 0}, pi / 2};
  const Vec3 truth = as_vector(geolocation(cars.town.map(), {100, 501, 2}, options.projection));
  std::array<Moments, 3> errors;
  for (int i = 0; i < 2000; ++i) {
    cars.tick();
    const Vec3 error = as_vector(cars.data<GeoLocation>(gnss)) - truth - options.bias;
    errors[0].add(error.x / 1e-5);
    errors[1].add(error.y / 3e-5);
    errors[2].add(error.z / 2);
  }
  for (const Moments& error : errors) {
    EXPECT_NEAR(error.mean(), 0, 0.07);
    EXPECT_NEAR(error.deviation(), 1, 0.05);
  }
}

constexpr double radius = 20;
constexpr double rate = 0.5;

/// Puts the ego on a right-hand circle, `seconds` after the start.
void drive_circle(TwoCars& cars, double seconds) {
  const double yaw = 3 + rate * seconds;
  const Vec2 forward = direction(yaw);
  cars.state(ego) = {.pose = {with_z(right_of(forward) * -radius, 0), wrapped(yaw)},
                     .forward = forward,
                     .velocity = with_z(forward * (rate * radius), 0),
                     .yaw_rate = rate,
                     .present = true};
}

TEST(Imu, MatchesTheClosedFormsOnACircleFromItsFirstReading) {
  TwoCars cars;
  const SensorId centred = cars.attach({"centred", ImuOptions{}});
  const SensorId offset = cars.attach({"offset", ImuOptions{}, {{2, -1, 1.5}}});
  const SensorId on_its_side = cars.attach({"on_its_side", ImuOptions{}, {.roll = pi / 2}});
  const SensorId slow = cars.attach({"slow", ImuOptions{}, {}, 4 * time_step});
  constexpr double squared = rate * rate;
  constexpr double chord_error = 2e-4;  // A tick's mean falls short by (rate * time_step)^2 / 24.
  for (int i = 0; i < 20; ++i) {
    SCOPED_TRACE(i);
    drive_circle(cars, i * time_step);
    cars.tick();
    const auto& [accelerometer, gyroscope, compass] = cars.data<ImuSample>(centred);
    EXPECT_TRUE(is_near(accelerometer, {0, squared * radius, g}, chord_error));
    EXPECT_TRUE(is_near(gyroscope, {0, 0, rate}));
    EXPECT_NEAR(compass, 3 + rate * i * time_step + pi / 2, 1e-9);
    EXPECT_TRUE(is_near(cars.data<ImuSample>(offset).accelerometer, {-squared * 2, squared * (radius + 1), g},
                        chord_error));
    // Its y axis points down, and its z axis to the right.
    EXPECT_TRUE(
        is_near(cars.data<ImuSample>(on_its_side).accelerometer, {0, -g, squared * radius}, chord_error));
    EXPECT_TRUE(is_near(cars.data<ImuSample>(on_its_side).gyroscope, {0, -rate, 0}));
    if (i % 4 != 0) continue;
    EXPECT_EQ(cars.data<ImuSample>(slow).accelerometer, accelerometer);
  }
}

TEST(Imu, FeelsGravityAndBrakingOnASlope) {
  TwoCars cars;
  const SensorId imu = cars.attach({"imu", ImuOptions{}, {{1, 0, 1}}});
  const Vec3 uphill{std::cos(0.1), 0, std::sin(0.1)};
  for (int i = 0; i < 5; ++i) {
    const double time = i * time_step;
    cars.state(ego).pose = {uphill * (500 + 10 * time - 1.5 * time * time), 0, -0.1};
    cars.state(ego).velocity = uphill * (10 - 3 * time);
    cars.tick();
    const double braking = i == 0 ? 0 : 3;  // One Frame shows no change of speed.
    EXPECT_TRUE(is_near(cars.data<ImuSample>(imu).accelerometer, {g * uphill.z - braking, 0, g * uphill.x}))
        << i;
    EXPECT_TRUE(is_near(cars.data<ImuSample>(imu).gyroscope, {}));
  }
}

TEST(Imu, IsLighterOverACrest) {
  TwoCars cars;
  const SensorId imu = cars.attach({"imu", ImuOptions{}, {{2, 0, 1}}});
  for (int i = 0; i < 5; ++i) {
    const double pitch = 0.1 * i * time_step;  // At 10 m/s on a radius of 100 m.
    cars.state(ego).pose = {Vec3{std::sin(pitch), 0, std::cos(pitch)} * 100, 0, pitch};
    cars.state(ego).velocity = Vec3{std::cos(pitch), 0, -std::sin(pitch)} * 10;
    cars.tick();
    if (i == 0) continue;
    EXPECT_TRUE(is_near(cars.data<ImuSample>(imu).accelerometer,
                        {-g * std::sin(pitch) - 0.01 * 2, 0, g * std::cos(pitch) - 0.01 * 101}, 1e-5));
    EXPECT_TRUE(is_near(cars.data<ImuSample>(imu).gyroscope, {0, 0.1, 0}));
  }
}

TEST(Imu, ItsLeverArmFeelsASpinUp) {
  TwoCars cars;
  const SensorId imu = cars.attach({"imu", ImuOptions{}, {{2, 0, 0}}});
  cars.tick();
  cars.state(ego).yaw_rate = 4 * time_step;
  cars.state(ego).pose.yaw = 2 * time_step * time_step;
  cars.tick();
  EXPECT_TRUE(is_near(cars.data<ImuSample>(imu).accelerometer, {-2 * 0.2 * 0.2, 2 * 4, g}));
}

TEST(Imu, DoesNotFeelATeleport) {
  TwoCars cars;
  const SensorId imu = cars.attach({"imu", ImuOptions{}, {{2, 0, 0}}});
  cars.tick();
  cars.state(ego) = {.pose = {{80, 5, 0}, -pi / 2},
                     .velocity = {0, -9, 0},
                     .yaw_rate = -pi / 2 / time_step,
                     .present = true};
  for (int i = 0; i < 2; ++i) {
    cars.tick();
    EXPECT_TRUE(is_near(cars.data<ImuSample>(imu).accelerometer, {0, 0, g}));
    EXPECT_TRUE(is_near(cars.data<ImuSample>(imu).gyroscope, {}));
    EXPECT_NEAR(wrapped(cars.data<ImuSample>(imu).compass), 0, 1e-12) << "north is -y";
    cars.state(ego).pose.position.y -= 9 * time_step;
    cars.state(ego).yaw_rate = 0;
  }
}

TEST(Imu, FeelsAMotionThatOnlyItsPosesShow) {
  TwoCars cars;
  const SensorId carried = cars.attach({"carried", ImuOptions{}});
  const SensorId free = cars.rig.attach({{"free", ImuOptions{}}, 1, time_step}, std::nullopt);
  for (int i = 0; i < 12; ++i) {
    const double time = i * time_step;
    const Vec3 place{30 * time + 2 * time * time + (i < 6 ? 0 : 80), 0, 0};
    cars.state(ego).pose.position = place;
    cars.rig.set_mount(free, {place, 0.2 * time});
    cars.tick();
    // It takes three places to tell a motion from a jump, and one more to show a change of speed.
    const double push = i < 3 || i == 6 || i == 7 ? 0 : 4;
    EXPECT_TRUE(is_near(cars.data<ImuSample>(carried).accelerometer, {push, 0, g})) << i;
    if (push == 0) continue;
    const double pitch = 0.2 * time;
    EXPECT_NEAR(cars.data<ImuSample>(free).accelerometer.x, 4 * std::cos(pitch) + g * std::sin(pitch), 0.01);
    EXPECT_TRUE(is_near(cars.data<ImuSample>(free).gyroscope, {0, -0.2, 0}));
  }
}

TEST(Imu, HasNoiseOnEachAxisAndABiasOnlyInItsGyroscope) {
  TwoCars cars;
  const SensorId imu = cars.attach({"imu", ImuOptions{{1, 2, 3}, {4, 5, 6}, {7, 8, 9}}});
  std::array<Moments, 6> axes;
  for (int i = 0; i < 2000; ++i) {
    cars.tick();
    const auto& [a, w, compass] = cars.data<ImuSample>(imu);
    const std::array values{a.x, a.y, a.z - g, w.x - 7, w.y - 8, w.z - 9};
    for (int axis = 0; axis < 6; ++axis) axes[axis].add(values[axis] / (axis + 1));
    ASSERT_NEAR(compass, pi / 2, 1e-12);
  }
  for (const Moments& axis : axes) {
    EXPECT_NEAR(axis.mean(), 0, 0.07);
    EXPECT_NEAR(axis.deviation(), 1, 0.05);
  }
}

TEST(GnssAndImu, GiveTheSameBytesOnEveryMachine) {
  TwoCars cars;
  const Mount mount{{1, 0.3, 1.2}, 0.1, 0.2, 0.3};
  const SensorId imu = cars.attach({"imu", ImuOptions{{1, 2, 3}, {4, 5, 6}, {7, 8, 9}}, mount});
  const SensorId gnss = cars.attach({"gnss", GnssOptions{.stddev = {1e-5, 1e-5, 1}}, mount});
  const SensorId old = cars.attach({"old", GnssOptions{.projection = GeoProjection::carla_0_9_15}, mount});
  for (int i = 0; i < 3; ++i) {
    drive_circle(cars, i * time_step);
    cars.tick();
  }
  EXPECT_EQ(digest<ImuSample>({&cars.data<ImuSample>(imu), 1}), "797c1ebfaa81aa89");
  EXPECT_EQ(digest<GeoLocation>({&cars.data<GeoLocation>(gnss), 1}), "d1b1c81ce83c1f08");
  EXPECT_EQ(digest<GeoLocation>({&cars.data<GeoLocation>(old), 1}), "79af507c2b46a4e7");
}

}  // namespace
}  // namespace roadtest::gnss_imu_test
