#include "stock_sensors.hpp"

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
          RadarOptions{},
          ObstacleOptions{}};
}

Mount chase_mount(const ActorInfo& actor) {
  return {.position = actor.box_centre + Vec3{-actor.half_size.x - 4, 0, 1.5 * actor.half_size.z + 1.5},
          .pitch = from_degrees(-15)};
}

Mount top_mount(const ActorInfo& actor) {
  return {.position = actor.box_centre + Vec3{0, 0, 35}, .pitch = from_degrees(-90)};
}

}  // namespace roadtest::render
