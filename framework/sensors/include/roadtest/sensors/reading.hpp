#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <variant>
#include <vector>

#include "roadtest/model/actor.hpp"
#include "roadtest/sensors/image.hpp"
#include "roadtest/sensors/tag.hpp"
#include "roadtest/sensors/transform.hpp"

/// What sensors measure. Points and detections have CARLA's layouts.
namespace roadtest {

/// In the sensor's axes.
struct LidarPoint {
  float x = 0, y = 0, z = 0;
  float intensity = 0;
};

struct SemanticLidarPoint {
  float x = 0, y = 0, z = 0;
  float cos_incidence = 0;
  std::uint32_t id = 0;
  std::uint32_t tag = 0;
};

template <class Point>
struct PointCloud {
  double horizontal_angle = 0;        ///< Where the sweep stands after this tick, in radians.
  std::vector<std::uint32_t> counts;  ///< The points of each channel.
  std::vector<Point> points;          ///< By channel, and then by ray.
};

struct RadarDetection {
  float velocity = 0;  ///< Along the ray, and negative when closing.
  float azimuth = 0;
  float altitude = 0;
  float depth = 0;
};

struct RadarScan {
  std::vector<RadarDetection> detections;
};

/// In degrees and metres.
struct GeoLocation {
  double latitude = 0;
  double longitude = 0;
  double altitude = 0;
};

struct ImuSample {
  Vec3 accelerometer;
  Vec3 gyroscope;
  double compass = 0;  ///< Clockwise from north, from 0 to 2 pi.
};

struct ObstacleHit {
  std::optional<ActorId> other;  ///< Empty for the scenery.
  Tag tag = Tag::none;
  double distance = 0;
};

struct Reading {
  std::int64_t tick = 0;
  double time = 0;
  Transform transform;  ///< The sensor's, in the world.
  std::variant<Image, PointCloud<LidarPoint>, PointCloud<SemanticLidarPoint>, RadarScan, GeoLocation,
               ImuSample, ObstacleHit>
      data;
};

/// CARLA's `raw_data`: the pixels, the points or the detections. Empty for the other sensors.
std::span<const std::byte> raw_data(const Reading& reading);

}  // namespace roadtest
