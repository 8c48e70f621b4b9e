#include "sensor_limits.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <string>

#include <fmt/core.h>

#include "roadtest/base/diagnostic.hpp"
#include "roadtest/sensors/lidar.hpp"
#include "roadtest/sensors/radar.hpp"
#include "roadtest/sensors/sensor_rig.hpp"

namespace roadtest {
namespace sensor_limits {
namespace {

// docs/limits.md states these.
constexpr int longest_image_side = 8192;
constexpr double most_pixels = 4096 * 4096;
constexpr int most_channels = 1024;
constexpr double most_rays = 4e6;
constexpr double longest_range = 1e4;
constexpr double furthest_mount = 1e8;
constexpr double largest_value = 1e6;
constexpr int most_sensors = 256;
constexpr int most_cameras = 64;
constexpr double most_pixels_in_all = 2 * most_pixels;
constexpr double most_rays_in_all = 2 * most_rays;

double pixel_count(const SensorOptions& options) {
  const auto* camera = std::get_if<CameraOptions>(&options);
  return camera != nullptr ? static_cast<double>(camera->width) * camera->height : 0;
}

double ray_count(const SensorOptions& options, double step) {
  if (const auto* lidar = std::get_if<LidarOptions>(&options))
    return rays_per_channel(*lidar, step) * lidar->channels;
  const auto* radar = std::get_if<RadarOptions>(&options);
  return radar != nullptr ? rays_per_tick(*radar, step) : 0;
}

class SpecChecker {
 public:
  SpecChecker(const SensorSpec& spec, double step) : spec_(spec), step_(step) {}

  void check() const {
    above_zero("the time step", step_, largest_value, " s");
    within("the interval between readings", spec_.interval, 0, largest_value, " s");
    const auto& [position, pitch, yaw, roll] = spec_.mount;
    each("the mount's {}", axes, position, -furthest_mount, furthest_mount, " m");
    each("the mount's {}", {"pitch", "yaw", "roll"}, Vec3{pitch, yaw, roll} * to_degrees(1), -largest_value,
         largest_value, " degrees");
    std::visit(*this, spec_.options);
  }

  void operator()(const CameraOptions& camera) const {
    within("the image's width", camera.width, 1, longest_image_side, " pixels");
    within("the image's height", camera.height, 1, longest_image_side, " pixels");
    if (const double pixels = pixel_count(camera); pixels > most_pixels) {
      refuse(fmt::format("an image of {} x {} has {:.0f} pixels, but the limit is {:.0f}", camera.width,
                         camera.height, pixels, most_pixels));
    }
    angle("fov", camera.fov, 0.01, 179.99);
    within("gamma", camera.gamma, 0.1, 10);
    within("exposure_compensation", camera.exposure_compensation, -20, 20, " stops");
  }

  void operator()(const LidarOptions& lidar) const {
    within("channels", lidar.channels, 1, most_channels);
    above_zero("range", lidar.range, longest_range, " m");
    within("rotation_frequency", lidar.rotation_frequency, 0, largest_value, " Hz");
    angle("upper_fov", lidar.upper_fov, -90, 90);
    angle("lower_fov", lidar.lower_fov, -90, 90);
    if (lidar.lower_fov > lidar.upper_fov) {
      refuse(fmt::format("lower_fov ({:.10g} degrees) must not be above upper_fov ({:.10g} degrees)",
                         to_degrees(lidar.lower_fov), to_degrees(lidar.upper_fov)));
    }
    angle("horizontal_fov", lidar.horizontal_fov, 0.01, 360);
    within("atmosphere_attenuation_rate", lidar.atmosphere_attenuation_rate, 0, largest_value);
    within("dropoff_general_rate", lidar.dropoff_general_rate, 0, 1);
    within("dropoff_intensity_limit", lidar.dropoff_intensity_limit, 0, 1);
    within("dropoff_zero_intensity", lidar.dropoff_zero_intensity, 0, 1);
    within("noise_stddev", lidar.noise_stddev, 0, longest_range, " m");
    check_rays(lidar.points_per_second, lidar.channels / 2.0);
  }

  void operator()(const RadarOptions& radar) const {
    angle("horizontal_fov", radar.horizontal_fov, 0, 179.99);
    angle("vertical_fov", radar.vertical_fov, 0, 179.99);
    above_zero("range", radar.range, longest_range, " m");
    check_rays(radar.points_per_second, 1);
  }

  void operator()(const GnssOptions& gnss) const {
    constexpr Names parts{"latitude", "longitude", "altitude"};
    each("the {}'s standard deviation", parts, gnss.stddev, 0, largest_value);
    each("the {}'s bias", parts, gnss.bias, -largest_value, largest_value);
  }

  void operator()(const ImuOptions& imu) const {
    each("the accelerometer's standard deviation in {}", axes, imu.accel_stddev, 0, largest_value);
    each("the gyroscope's standard deviation in {}", axes, imu.gyro_stddev, 0, largest_value);
    each("the gyroscope's bias in {}", axes, imu.gyro_bias, -largest_value, largest_value);
  }

  void operator()(const ObstacleOptions& obstacle) const {
    within("distance", obstacle.distance, 0, longest_range, " m");
    within("hit_radius", obstacle.hit_radius, 0, longest_range, " m");
  }

 private:
  using Names = std::array<std::string_view, 3>;
  static constexpr Names axes{"x", "y", "z"};

  [[noreturn]] void refuse(const std::string& cause) const {
    const std::string_view type = type_name(spec_.options);
    throw InputError(spec_.name.empty() ? fmt::format("the {} sensor: {}", type, cause)
                                        : fmt::format("the {} sensor \"{}\": {}", type, spec_.name, cause));
  }

  void within(std::string_view option, double value, double low, double high,
              std::string_view unit = "") const {
    if (value >= low && value <= high) return;
    refuse(fmt::format("{} must be from {:.10g} to {:.10g}{}, not {:.10g}", option, low, high, unit, value));
  }

  void above_zero(std::string_view option, double value, double high, std::string_view unit) const {
    if (value > 0 && value <= high) return;
    refuse(fmt::format("{} must be above 0 and at most {:.10g}{}, not {:.10g}", option, high, unit, value));
  }

  /// The limits are in degrees, and hold for a value that went to radians and back.
  void angle(std::string_view option, double radians, double low, double high) const {
    const double degrees = to_degrees(radians);
    if (!(std::abs(degrees - std::clamp(degrees, low, high)) < 1e-9))
      within(option, degrees, low, high, " degrees");
  }

  void each(std::string_view option, const Names& names, Vec3 value, double low, double high,
            std::string_view unit = "") const {
    const std::array parts{value.x, value.y, value.z};
    for (std::size_t i = 0; i < parts.size(); ++i)
      within(fmt::format(fmt::runtime(option), names[i]), parts[i], low, high, unit);
  }

  /// `fewest` is the smallest number of points in a tick that rounds to some rays.
  void check_rays(double points_per_second, double fewest) const {
    const double count = ray_count(spec_.options, step_);
    if (!(count >= 1)) {
      refuse(fmt::format(
          "points_per_second must be at least {:.10g} to cast a ray in a tick of {:.6g} s, not {:.10g}",
          std::ceil(fewest / step_ - 1e-9), step_, points_per_second));
    }
    if (count > most_rays) {
      refuse(fmt::format(
          "points_per_second of {:.10g} makes {:.10g} rays in a tick of {:.6g} s, but the limit is {:.0f}",
          points_per_second, count, step_, most_rays));
    }
  }

  const SensorSpec& spec_;
  double step_;
};

}  // namespace

void SensorLoad::add(const SensorSpec& spec, double step) {
  ++sensors_;
  if (std::holds_alternative<CameraOptions>(spec.options)) ++cameras_;
  pixels_ += pixel_count(spec.options);
  rays_ += ray_count(spec.options, step);
}

void SensorLoad::check() const {
  const auto at_most = [](double count, double limit, std::string_view what) {
    if (count > limit)
      throw InputError(fmt::format("there are {:.0f} {}, but the limit is {:.0f}", count, what, limit));
  };
  at_most(sensors_, most_sensors, "sensors");
  at_most(cameras_, most_cameras, "cameras");
  at_most(pixels_, most_pixels_in_all, "pixels in all the cameras");
  at_most(rays_, most_rays_in_all, "rays in a tick of all the lidars and radars");
}

}  // namespace sensor_limits

void validate(const SensorSpec& spec, double step) { sensor_limits::SpecChecker(spec, step).check(); }

void validate(std::span<const SensorSpec> specs, double step) {
  sensor_limits::SensorLoad load;
  for (const SensorSpec& spec : specs) {
    validate(spec, step);
    load.add(spec, step);
  }
  load.check();
}

}  // namespace roadtest
