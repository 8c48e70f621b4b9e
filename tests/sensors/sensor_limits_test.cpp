#include <cmath>

#include <gtest/gtest.h>

#include "two_cars.hpp"

namespace roadtest::sensor_limits_test {
namespace {

using namespace rig_test;

std::string refusal(const SensorSpec& spec) {
  return test::error_message([&] { validate(spec, time_step); });
}

TEST(SensorLimits, NameTheSensorTheOptionAndItsValue) {
  EXPECT_EQ(refusal({"front", CameraOptions{.fov = pi}}),
            "the rgb sensor \"front\": fov must be from 0.01 to 179.99 degrees, not 180");
  const std::vector<std::pair<SensorOptions, std::string>> cases{
      {CameraOptions{.width = 0}, "width must be from 1 to 8192 pixels, not 0"},
      {CameraOptions{.height = 8193}, "height must be from 1 to 8192 pixels, not 8193"},
      {CameraOptions{.width = 8192, .height = 2049}, "has 16785408 pixels, but the limit is 16777216"},
      {LidarOptions{.channels = 0}, "channels must be from 1 to 1024, not 0"},
      {LidarOptions{.range = 0}, "range must be above 0 and at most 10000 m, not 0"},
      {LidarOptions{.points_per_second = 319}, "at least 320 to cast a ray in a tick of 0.05 s, not 319"},
      {LidarOptions{.points_per_second = 8.1e7}, "rays in a tick of 0.05 s, but the limit is 4000000"},
      {LidarOptions{.lower_fov = from_degrees(20)},
       "lower_fov (20 degrees) must not be above upper_fov (10 degrees)"},
      {LidarOptions{.dropoff_general_rate = 45}, "dropoff_general_rate must be from 0 to 1, not 45"},
      {RadarOptions{.points_per_second = 19}, "points_per_second must be at least 20"},
      {GnssOptions{.stddev = {0, -1, 0}}, "the longitude's standard deviation must be from 0"},
      {ObstacleOptions{.hit_radius = -1}, "hit_radius must be from 0"}};
  for (const auto& [options, part] : cases) EXPECT_PRED2(test::mentions, refusal({"s", options}), part);
}

/// Spoils each of the options' numbers in turn.
template <class Options>
void expect_only_finite(std::initializer_list<double Options::*> numbers,
                        std::initializer_list<Vec3 Options::*> vectors = {}) {
  EXPECT_NO_THROW(validate({"s", Options{}}, time_step));
  for (const double bad : {std::nan(""), infinity, -infinity, 1e300}) {
    const auto expect_refused = [&](const auto& number_in) {
      Options options;
      number_in(options) = bad;
      EXPECT_THROW(validate({"s", options}, time_step), InputError) << type_name(options) << " " << bad;
    };
    for (const auto number : numbers)
      expect_refused([&](Options& options) -> double& { return options.*number; });
    for (const auto vector : vectors)
      for (const auto axis : {&Vec3::x, &Vec3::y, &Vec3::z})
        expect_refused([&](Options& options) -> double& { return options.*vector.*axis; });
  }
}

TEST(SensorLimits, RefuseEveryNumberThatIsNotFiniteOrIsHuge) {
  using C = CameraOptions;
  using L = LidarOptions;
  using R = RadarOptions;
  expect_only_finite<C>({&C::fov, &C::gamma, &C::exposure_compensation});
  expect_only_finite<L>({&L::range, &L::points_per_second, &L::rotation_frequency, &L::upper_fov,
                         &L::lower_fov, &L::horizontal_fov, &L::atmosphere_attenuation_rate,
                         &L::dropoff_general_rate, &L::dropoff_intensity_limit, &L::dropoff_zero_intensity,
                         &L::noise_stddev});
  expect_only_finite<R>({&R::horizontal_fov, &R::vertical_fov, &R::range, &R::points_per_second});
  expect_only_finite<GnssOptions>({}, {&GnssOptions::stddev, &GnssOptions::bias});
  expect_only_finite<ImuOptions>(
      {}, {&ImuOptions::accel_stddev, &ImuOptions::gyro_stddev, &ImuOptions::gyro_bias});
  expect_only_finite<ObstacleOptions>({&ObstacleOptions::distance, &ObstacleOptions::hit_radius});

  EXPECT_PRED2(test::mentions, refusal({"s", ImuOptions{}, {{0, 0, 2e8}}}), "the mount's z must be from");
  EXPECT_PRED2(test::mentions, refusal({"s", ImuOptions{}, {.roll = std::nan("")}}), "the mount's roll");
  EXPECT_PRED2(test::mentions, refusal({"s", ImuOptions{}, {}, -1}), "the interval between readings");
  EXPECT_THROW(validate({"s", ImuOptions{}}, 0), InputError);
}

TEST(SensorLimits, AcceptTheirOwnEnds) {
  for (const SensorOptions& options : std::vector<SensorOptions>{
           CameraOptions{.width = 8192, .height = 2048, .fov = from_degrees(179.99)},
           CameraOptions{.width = 1, .height = 1, .fov = from_degrees(0.01)},
           LidarOptions{
               .points_per_second = 320, .upper_fov = pi / 2, .lower_fov = -pi / 2, .horizontal_fov = 2 * pi},
           LidarOptions{.points_per_second = 8e7, .upper_fov = 0, .lower_fov = 0},
           RadarOptions{0, 0, 1e4, 20}})
    EXPECT_EQ(refusal({"s", options}), "nothing was refused");
}

TEST(SensorLimits, BoundARigsTotals) {
  struct Case {
    SensorOptions options;
    std::size_t most;
    std::string message;
  };
  for (const auto& [options, most, message] : std::vector<Case>{
           {ImuOptions{}, 256, "there are 257 sensors, but the limit is 256"},
           {CameraOptions{.width = 8, .height = 8}, 64, "there are 65 cameras, but the limit is 64"},
           {CameraOptions{.width = 4096, .height = 4096}, 2, "50331648 pixels in all the cameras"},
           {LidarOptions{.points_per_second = 8e7}, 2, "12000000 rays in a tick"}}) {
    const std::vector<SensorSpec> specs(most + 1, {"s", options});
    EXPECT_PRED2(test::mentions, test::error_message([&] { validate(specs, time_step); }), message);

    TwoCars cars;
    SensorId last{};
    for (std::size_t i = 0; i < most; ++i) last = cars.attach(specs[0]);
    EXPECT_PRED2(test::mentions, test::error_message([&] { cars.attach(specs[0]); }), message);
    cars.rig.detach(last);
    EXPECT_NO_THROW(cars.attach(specs[0]));
  }
}

}  // namespace
}  // namespace roadtest::sensor_limits_test
