#include "stock_sensors.hpp"

#include "roadtest/base/overloaded.hpp"

namespace roadtest::render {

std::vector<SensorOptions> stock_sensors(double step) {
  constexpr int channels = 64;
  constexpr double rays_per_channel = 900;
  const LidarOptions lidar{.channels = channels,
                           .range = 85,
                           .points_per_second = channels * rays_per_channel / step,
                           .rotation_frequency = 1 / step};
  LidarOptions semantic_lidar = lidar;
  semantic_lidar.semantic = true;
  return {CameraOptions{CameraKind::rgb},
          CameraOptions{CameraKind::depth},
          CameraOptions{CameraKind::semantic},
          CameraOptions{CameraKind::instance},
          lidar,
          semantic_lidar,
          GnssOptions{},
          ImuOptions{},
          RadarOptions{}};
}

Vec3 stock_position(const SensorOptions& sensor, const ActorInfo& actor) {
  constexpr double bonnet = 1.4;
  constexpr double mast = 0.8;
  const Vec3 half = actor.half_size;
  const Overloaded position{
      [&](const CameraOptions&) {
        return actor.box_centre + Vec3{half.x > bonnet ? half.x - bonnet : half.x, 0, half.z};
      },
      [&](const LidarOptions&) { return actor.box_centre + Vec3{0, 0, half.z + mast}; },
      [&](const RadarOptions&) { return actor.box_centre + Vec3{half.x + 0.05, 0, 0}; },
      [](const auto& /*other*/) { return Vec3{}; },
  };
  return std::visit(position, sensor);
}

Mount chase_mount(const ActorInfo& actor) {
  return {.position = actor.box_centre + Vec3{-actor.half_size.x - 4, 0, 1.5 * actor.half_size.z + 1.5},
          .pitch = from_degrees(-15)};
}

Mount top_mount(const ActorInfo& actor) {
  return {.position = actor.box_centre + Vec3{0, 0, 35}, .pitch = from_degrees(-90)};
}

}  // namespace roadtest::render
