// CSV logs whose positions have a GPS receiver's noise or drift.

#include <cmath>

#include <fmt/core.h>

#include "reading.hpp"
#include "roadtest/base/random.hpp"
#include "roadtest/geometry/angle.hpp"
#include "roadtest/geometry/units.hpp"

namespace roadtest::test {
namespace {

struct NoisyDrive {
  int seed = 1;
  int rate = 10;
  double drift_seconds = 0;  ///< The error's correlation time. 0 is white noise.
  double radius = 200;
  double speed_scale = 1;
  double yaw_scale = 1;
  double y_scale = 1;
};

/// A car that drives on a circle for 40 s, at up to 12 m/s, and then stands for 20 s. Its x and y have a
/// normal error with a standard deviation of 1 m.
std::string noisy_log(const NoisyDrive& drive) {
  Random random = Random::stream(drive.seed, "gps");
  const auto normal_pair = [&] {
    const double size = std::sqrt(-2 * std::log(1 - random.uniform()));
    return direction(random.uniform(-pi, pi)) * size;
  };
  const double memory = drive.drift_seconds > 0 ? std::exp(-1 / (drive.rate * drive.drift_seconds)) : 0;
  Vec2 error = normal_pair();
  std::string log = "time,actor,x,y,yaw,speed\n";
  for (int i = 0; i <= 60 * drive.rate; ++i) {
    const double time = static_cast<double>(i) / drive.rate;
    const double phase = pi * std::min(time / 40, 1.0);
    const double yaw = 12 * 40 / pi * (1 - std::cos(phase)) / drive.radius;
    error = error * memory + normal_pair() * std::sqrt(1 - memory * memory);
    const Vec2 place = direction(yaw - pi / 2) * drive.radius + error;
    log += fmt::format("{},ego,{:.3f},{:.3f},{:.3f},{:.3f}\n", time, place.x, place.y * drive.y_scale,
                       to_degrees(wrapped(yaw)) * drive.yaw_scale, 12 * std::sin(phase) * drive.speed_scale);
  }
  return log;
}

class NoisyCsv : public Reading {
 protected:
  /// The log's warnings, and its doubts of speeds.
  std::string complaints(const NoisyDrive& drive) const {
    const auto reader = open(noisy_log(drive));
    std::string all;
    for (const Diagnostic& warning : reader->warnings()) all += warning.message;
    for (const SpeedDoubt& doubt : reader->speed_doubts()) all += doubt.cause;
    return all;
  }
};

TEST_F(NoisyCsv, CorrectSpeedsAndYawsGetNoComplaint) {
  int seed = 0;
  for (const int rate : {1, 2, 5, 10, 25, 100}) {
    for (const double drift : {0.0, 1.0, 10.0}) {
      for (const double radius : {6.0, 11.0, 15.0, 40.0, 200.0, 1e5}) {
        EXPECT_EQ(complaints({.seed = ++seed, .rate = rate, .drift_seconds = drift, .radius = radius}), "")
            << rate << " Hz, drift " << drift << " s, radius " << radius;
      }
    }
  }
}

TEST_F(NoisyCsv, MistakesStillShow) {
  using testing::HasSubstr;
  for (const int rate : {1, 10, 100}) {
    EXPECT_THAT(complaints({.rate = rate, .speed_scale = 3.6}), HasSubstr("km/h")) << rate;
    EXPECT_THAT(complaints({.rate = rate, .speed_scale = 0.7}), HasSubstr("moves faster")) << rate;
    EXPECT_THAT(complaints({.rate = rate, .yaw_scale = pi / 180}), HasSubstr("radians")) << rate;
    EXPECT_THAT(complaints({.rate = rate, .y_scale = -1}), HasSubstr("mirrored")) << rate;
  }
}

}  // namespace
}  // namespace roadtest::test
