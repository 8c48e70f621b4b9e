#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <variant>

#include "roadtest/geometry/units.hpp"
#include "roadtest/geometry/vector.hpp"

/// What a sensor is, and where it sits. The defaults are those of CARLA 0.9.16, in SI units.
namespace roadtest {

/// A place and an attitude, as CARLA's Transform has them, in the parent's axes.
struct Mount {
  Vec3 position;
  double pitch = 0;  ///< Positive looks up.
  double yaw = 0;    ///< Positive looks right.
  double roll = 0;   ///< Positive lowers the right side.

  bool operator==(const Mount&) const = default;
};

enum class CameraKind : std::uint8_t { rgb, depth, semantic, instance };

/// A pinhole camera with square pixels.
struct CameraOptions {
  CameraKind kind = CameraKind::rgb;
  int width = 800;
  int height = 600;
  double fov = from_degrees(90);     ///< The whole horizontal angle.
  double gamma = 2.2;                ///< Of an RGB camera.
  double exposure_compensation = 0;  ///< Of an RGB camera, in stops.

  bool operator==(const CameraOptions&) const = default;
};

struct LidarOptions {
  bool semantic = false;  ///< A semantic lidar gives ids and tags, and has no loss or noise.
  int channels = 32;
  double range = 10;
  double points_per_second = 56000;
  double rotation_frequency = 10;
  double upper_fov = from_degrees(10);
  double lower_fov = from_degrees(-30);
  double horizontal_fov = from_degrees(360);
  double atmosphere_attenuation_rate = 0.004;
  double dropoff_general_rate = 0.45;
  double dropoff_intensity_limit = 0.8;
  double dropoff_zero_intensity = 0.4;
  double noise_stddev = 0;

  bool operator==(const LidarOptions&) const = default;
};

struct RadarOptions {
  double horizontal_fov = from_degrees(30);
  double vertical_fov = from_degrees(30);
  double range = 100;
  double points_per_second = 1500;

  bool operator==(const RadarOptions&) const = default;
};

/// CARLA's two projections, between which north changed sides.
enum class GeoProjection : std::uint8_t { carla_0_9_16, carla_0_9_15 };

/// Each vector holds latitude and longitude in degrees, and altitude in metres.
struct GnssOptions {
  Vec3 stddev;
  Vec3 bias;
  GeoProjection projection = GeoProjection::carla_0_9_16;

  bool operator==(const GnssOptions&) const = default;
};

struct ImuOptions {
  Vec3 accel_stddev;
  Vec3 gyro_stddev;
  Vec3 gyro_bias;

  bool operator==(const ImuOptions&) const = default;
};

/// A sphere that is swept along the sensor's x axis.
struct ObstacleOptions {
  double distance = 5;
  double hit_radius = 0.5;
  bool only_dynamics = false;

  bool operator==(const ObstacleOptions&) const = default;
};

/// Traces store the alternative's index, so a new alternative goes last.
using SensorOptions =
    std::variant<CameraOptions, LidarOptions, RadarOptions, GnssOptions, ImuOptions, ObstacleOptions>;

struct SensorSpec {
  std::string name;
  SensorOptions options;
  Mount mount{};
  double interval = 0;           ///< Seconds between readings, CARLA's `sensor_tick`; 0 for every tick.
  std::uint64_t noise_seed = 0;  ///< Chooses other noise within the same case.

  bool operator==(const SensorSpec&) const = default;
};

/// `rgb`, `depth`, `semantic`, `instance`, `lidar`, `semantic_lidar`, `radar`, `gnss`, `imu` or `obstacle`.
std::string_view type_name(const SensorOptions& options);

}  // namespace roadtest
