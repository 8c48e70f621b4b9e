#include <cmath>

#include <gtest/gtest.h>

#include "roadtest/sensors/lidar.hpp"
#include "roadtest/sensors/mesh_builder.hpp"
#include "roadtest/sensors/radar.hpp"
#include "roadtest/sensors/ray_caster.hpp"
#include "two_cars.hpp"

namespace roadtest::lidar_radar_test {
namespace {

using namespace rig_test;

std::vector<Mesh> ground_meshes() {
  MeshBuilder builder;
  builder.quad({-900, -900, 0}, {900, -900, 0}, {900, 900, 0}, {-900, 900, 0}, {0, 0, 1}, {Tag::road});
  return builder.chunks();
}

/// Level ground, and a wall 400 m square that is not yet in the scene.
struct Field {
  Field() {
    MeshBuilder builder;
    builder.box({.centre = {1, 0, 0}, .half_size = {1, 200, 200}}, {Tag::wall});
    wall = builder.mesh();
  }

  StaticLayer ground{ground_meshes()};
  Mesh wall;
  Scene scene{.layers = {&ground}};
};

template <class Point>
Vec3 position_of(const Point& point) {
  return {point.x, point.y, point.z};
}

/// The points of 4,000 rays that all meet the ground at this distance.
std::vector<LidarPoint> ring_at(double metres, LidarOptions options) {
  options.channels = 1;
  options.range = 500;
  options.points_per_second = 4000 / time_step;
  options.upper_fov = from_degrees(-30);
  PointCloud<LidarPoint> cloud;
  scan_lidar(Field().scene, {options, {.position = {0, 0, metres / 2}}, time_step}, Random::stream(1, "ring"),
             cloud);
  return cloud.points;
}

TEST(Lidar, RoundsTheRaysOfAChannelHalfUp) {
  EXPECT_EQ(rays_per_channel({}, 0.05), 88);
  EXPECT_EQ(rays_per_channel({.channels = 64, .points_per_second = 600'000}, 0.05), 469);
  EXPECT_EQ(rays_per_channel({.channels = 10, .points_per_second = 280}, 0.05), 1);
}

TEST(Lidar, SweepsOnFromBehindToTheRightChannelByChannel) {
  const Field field;
  for (const double fov : {360, 100}) {
    const LidarOptions options{.channels = 5,
                               .range = 50,
                               .points_per_second = 1000,
                               .rotation_frequency = 7,
                               .horizontal_fov = from_degrees(fov)};
    const double sweep = 7 * fov * time_step;
    for (int index = 0; index < 4; ++index) {
      PointCloud<SemanticLidarPoint> cloud;
      scan_lidar(field.scene, {options, {.position = {0, 0, 2}}, time_step, index}, cloud);
      EXPECT_NEAR(to_degrees(cloud.horizontal_angle), std::fmod((index + 1) * sweep, fov), 1e-9);
      ASSERT_EQ(cloud.counts, (std::vector<std::uint32_t>{0, 0, 10, 10, 10})) << "10 and 0 degrees miss";
      for (int i = 0; i < 30; ++i) {
        const int channel = 2 + i / 10;
        const double down = from_degrees(10 * channel - 10);
        const double azimuth = from_degrees(std::fmod((index + i % 10 / 10.0) * sweep, fov) - fov / 2);
        const double out = 2 / std::tan(down);
        EXPECT_LT(
            distance(position_of(cloud.points[i]), {out * std::cos(azimuth), out * std::sin(azimuth), -2}),
            1e-5);
        EXPECT_NEAR(cloud.points[i].cos_incidence, std::sin(down), 1e-6);
      }
    }
  }
}

TEST(Lidar, StartsAgainAfterAWholeTurnDespiteRounding) {
  PointCloud<SemanticLidarPoint> cloud;
  scan_lidar({}, {{.rotation_frequency = 49}, {}, 1.0 / 49}, cloud);
  EXPECT_EQ(cloud.horizontal_angle, 0);
}

TEST(Lidar, IntensityFallsWithDistance) {
  const std::vector<LidarPoint> points = ring_at(50, {.dropoff_general_rate = 0});
  ASSERT_EQ(points.size(), 4000U) << "nothing is lost within 55.8 m";
  EXPECT_NEAR(points[0].intensity, std::exp(-0.004 * 50), 1e-7);
  EXPECT_NEAR(length(position_of(points[0])), 50, 1e-5);
}

TEST(Lidar, LosesRaysAtCarlasRates) {
  const auto share = [](const std::vector<LidarPoint>& points) {
    return static_cast<double>(points.size()) / 4000;
  };
  const double weak_share = 1 - 0.4 + 0.4 * std::exp(-0.004 * 400) / 0.8;
  constexpr double three_deviations = 0.024;
  EXPECT_NEAR(share(ring_at(50, {})), 0.55, three_deviations);
  EXPECT_NEAR(share(ring_at(400, {.dropoff_general_rate = 0})), weak_share, three_deviations);
  EXPECT_NEAR(share(ring_at(400, {})), 0.55 * weak_share, three_deviations);
  EXPECT_EQ(share(ring_at(50, {.dropoff_general_rate = 1})), 0);
  EXPECT_EQ(
      share(ring_at(
          400, {.atmosphere_attenuation_rate = 9, .dropoff_general_rate = 0, .dropoff_intensity_limit = 0})),
      1);
}

TEST(Lidar, NoiseMovesAPointAlongItsRayAndKeepsItsIntensity) {
  const std::vector<LidarPoint> exact = ring_at(50, {});
  const std::vector<LidarPoint> noisy = ring_at(50, {.noise_stddev = 0.2});
  ASSERT_EQ(noisy.size(), exact.size());
  Moments ranges;
  for (std::size_t i = 0; i < noisy.size(); ++i) {
    ranges.add(length(position_of(noisy[i])));
    ASSERT_LT(distance(normalized(position_of(noisy[i])), normalized(position_of(exact[i]))), 1e-6);
    ASSERT_EQ(noisy[i].intensity, exact[i].intensity);
  }
  EXPECT_NEAR(ranges.mean(), 50, 0.013);
  EXPECT_NEAR(ranges.deviation(), 0.2, 0.01);
}

/// What a radar at the origin sees of a wall 50 m ahead.
std::vector<RadarDetection> wall_echoes(const RadarOptions& options, Vec3 own_velocity = {},
                                        Vec3 wall_velocity = {}) {
  const Field field;
  const Scene scene{
      .instances = {{.mesh = &field.wall, .transform = {.position = {50, 0, 0}}, .velocity = wall_velocity}}};
  RadarScan found;
  scan_radar(scene, {options, {}, own_velocity, time_step}, Random::stream(1, "radar"), found);
  return found.detections;
}

TEST(Radar, GivesRadialDepthAndAVelocityThatIsNegativeWhenClosing) {
  const std::vector<RadarDetection> echoes = wall_echoes({}, {20, 0, 0}, {5, 3, 1});
  ASSERT_EQ(echoes.size(), 75U);
  for (const auto& [velocity, azimuth, altitude, depth] : echoes) {
    const Vec3 along{std::cos(altitude) * std::cos(azimuth), std::cos(altitude) * std::sin(azimuth),
                     std::sin(altitude)};
    EXPECT_NEAR(depth * along.x, 50, 1e-4);
    EXPECT_NEAR(velocity, dot({-15, 3, 1}, along), 1e-5);
  }
}

TEST(Radar, FillsAnEllipticConeAndCrowdsItsMiddle) {
  Moments radii;
  Moments sides;
  for (const RadarDetection& echo : wall_echoes({from_degrees(80), from_degrees(10), 100, 40'000})) {
    const Vec2 offset{std::tan(echo.azimuth) / std::tan(from_degrees(40)),
                      std::tan(echo.altitude) / std::cos(echo.azimuth) / std::tan(from_degrees(5))};
    ASSERT_LT(length(offset), 1);
    radii.add(length(offset));
    sides.add(offset.y);
  }
  EXPECT_EQ(radii.count, 2000);
  EXPECT_NEAR(radii.mean(), 0.5, 0.02);
  EXPECT_NEAR(sides.mean(), 0, 0.03);
  EXPECT_NEAR(sides.deviation(), std::sqrt(1.0 / 6), 0.02);
}

TEST(Radar, RangeIsAlongItsAxis) {
  EXPECT_EQ(wall_echoes({.range = 50.001}).size(), 75U);
  EXPECT_EQ(wall_echoes({.range = 49.999}).size(), 0U);
  EXPECT_EQ(rays_per_tick({.points_per_second = 39}, time_step), 1);
  EXPECT_EQ(rays_per_tick({.points_per_second = 49}, 1.0 / 49), 1);
}

TEST(RaySensors, GiveTheSameBytesOnEveryMachine) {
  Field field;
  MeshBuilder builder;
  builder.ellipsoid({}, {3, 2, 1.5}, 10, {Tag::car});
  const Mesh body = builder.mesh();
  field.scene.instances = {{.mesh = &field.wall, .transform = transform_of(Mount{{70, 0, 0}, 0.1, 0.4, 0.2})},
                           {.mesh = &body,
                            .transform = transform_of(Mount{{9, -1, 1}, 0.3, 1, 2}),
                            .id = 7,
                            .velocity = {3, 2, 1}}};
  const Transform pose = transform_of(Mount{{0.1, 0.2, 1.7}, -0.05, 0.1, 0.07});
  const LidarSweep sweep{{.channels = 16, .range = 100, .noise_stddev = 0.1}, pose, time_step, 2};

  PointCloud<LidarPoint> cloud;
  scan_lidar(field.scene, sweep, Random::stream(1, "lidar"), cloud);
  EXPECT_EQ(digest<LidarPoint>(cloud.points), "d46461f533a165c7");
  PointCloud<SemanticLidarPoint> labelled;
  scan_lidar(field.scene, sweep, labelled);
  EXPECT_EQ(digest<SemanticLidarPoint>(labelled.points), "053ee8f3f21f6017");
  RadarScan found;
  scan_radar(field.scene, {{}, pose, {10, 1, 0}, time_step}, Random::stream(1, "radar"), found);
  EXPECT_EQ(digest<RadarDetection>(found.detections), "f32fb9d5ecc8e6a6");
  const RayHit contact = RayCaster(field.scene).sweep_sphere({pose.position, pose.forward}, 0.7).value();
  EXPECT_EQ(digest<double>({&contact.distance, 1}), "fee2e7aec83f92e1");
}

}  // namespace
}  // namespace roadtest::lidar_radar_test
