#include "rays/lidar.hpp"

#include <algorithm>
#include <cmath>

#include "roadtest/geometry/angle.hpp"
#include "roadtest/geometry/exponential.hpp"
#include "roadtest/sensors/ray_caster.hpp"

namespace roadtest::rays {
namespace {

/// Keeps a product that should be whole, such as 30 times 1/30, from falling just short.
constexpr double rounding_slack = 1e-9;

/// The angle from the left end of the field of view, after this many readings.
double sweep_angle(const LidarSweep& sweep, double readings) {
  const double turns = readings * sweep.options.rotation_frequency * sweep.step;
  return std::max(0.0, turns - std::floor(turns + rounding_slack)) * sweep.options.horizontal_fov;
}

double elevation_of(const LidarOptions& options, int channel) {
  const double spacing = (options.upper_fov - options.lower_fov) / std::max(1, options.channels - 1);
  return options.upper_fov - channel * spacing;
}

/// Fills `cloud` with what `measure(direction, ray)` gives for each ray. `direction` is in the sensor's axes.
template <class Point, class Measure>
void fill_cloud(const LidarSweep& sweep, PointCloud<Point>& cloud, const Measure& measure) {
  const LidarOptions& options = sweep.options;
  const double count = rays_per_channel(options, sweep.step);
  const auto index = static_cast<double>(sweep.index);
  std::vector<Vec2> azimuths(static_cast<std::size_t>(count));
  for (std::size_t i = 0; i < azimuths.size(); ++i) {
    azimuths[i] =
        direction(sweep_angle(sweep, index + static_cast<double>(i) / count) - options.horizontal_fov / 2);
  }

  cloud.horizontal_angle = sweep_angle(sweep, index + 1);
  cloud.counts.clear();
  cloud.points.clear();
  for (int channel = 0; channel < options.channels; ++channel) {
    const Vec2 elevation = direction(elevation_of(options, channel));
    const std::size_t before = cloud.points.size();
    for (const Vec2 azimuth : azimuths) {
      const Vec3 local = with_z(azimuth * elevation.x, elevation.y);
      const Ray ray{sweep.pose.position, sweep.pose.direction_to_parent(local), options.range};
      if (const std::optional<Point> point = measure(local, ray)) cloud.points.push_back(*point);
    }
    cloud.counts.push_back(static_cast<std::uint32_t>(cloud.points.size() - before));
  }
}

/// The chance that a weak return is lost. It falls to 0 as the intensity rises to the limit.
double loss_rate(const LidarOptions& options, double intensity) {
  if (intensity >= options.dropoff_intensity_limit) return 0;
  return options.dropoff_zero_intensity * (1 - intensity / options.dropoff_intensity_limit);
}

}  // namespace

double rays_per_channel(const LidarOptions& options, double step) {
  return std::floor(options.points_per_second * step / options.channels + 0.5 + rounding_slack);
}

void scan(const Scene& scene, const LidarSweep& sweep, Random random, PointCloud<LidarPoint>& cloud) {
  const LidarOptions& options = sweep.options;
  RayCaster caster(scene);
  // With a stream for each purpose, the same rays are skipped whatever the scene and the noise.
  Random noise = Random::stream(random.next(), "noise");
  Random losses = Random::stream(random.next(), "losses");
  fill_cloud(sweep, cloud, [&](Vec3 local, const Ray& ray) -> std::optional<LidarPoint> {
    if (random.uniform() < options.dropoff_general_rate) return std::nullopt;
    const std::optional<RayHit> hit = caster.cast(ray);
    if (!hit) return std::nullopt;
    const double intensity = exponential(-options.atmosphere_attenuation_rate * hit->distance);
    if (losses.uniform() < loss_rate(options, intensity)) return std::nullopt;
    const double error = options.noise_stddev > 0 ? options.noise_stddev * noise.normal() : 0;
    const auto [x, y, z] = local * (hit->distance + error);
    return LidarPoint{static_cast<float>(x), static_cast<float>(y), static_cast<float>(z),
                      static_cast<float>(intensity)};
  });
}

void scan(const Scene& scene, const LidarSweep& sweep, PointCloud<SemanticLidarPoint>& cloud) {
  RayCaster caster(scene);
  fill_cloud(sweep, cloud, [&](Vec3 local, const Ray& ray) -> std::optional<SemanticLidarPoint> {
    const std::optional<RayHit> hit = caster.cast(ray);
    if (!hit) return std::nullopt;
    const auto [x, y, z] = local * hit->distance;
    return SemanticLidarPoint{static_cast<float>(x),
                              static_cast<float>(y),
                              static_cast<float>(z),
                              static_cast<float>(-dot(hit->normal, ray.direction)),
                              hit->instance != nullptr ? hit->instance->id : 0,
                              static_cast<std::uint32_t>(hit->tag)};
  });
}

}  // namespace roadtest::rays
