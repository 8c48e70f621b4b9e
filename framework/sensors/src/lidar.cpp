#include "roadtest/sensors/lidar.hpp"

#include <algorithm>
#include <cmath>

#include "roadtest/geometry/angle.hpp"
#include "roadtest/geometry/exponential.hpp"
#include "roadtest/sensors/ray_caster.hpp"

namespace roadtest {
namespace rays {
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

/// Casts each ray for which `is_cast()` holds, and fills `cloud` with what `measure(direction, hit)` gives
/// for the hits. `direction` is in the sensor's axes.
template <class Point, class IsCast, class Measure>
void fill_cloud(const Scene& scene, const LidarSweep& sweep, PointCloud<Point>& cloud, const IsCast& is_cast,
                const Measure& measure) {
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
  RayCaster caster(scene);
  std::vector<Vec3> local;
  std::vector<Vec3> world;
  std::vector<std::optional<RayHit>> hits;
  for (int channel = 0; channel < options.channels; ++channel) {
    const Vec2 elevation = direction(elevation_of(options, channel));
    local.clear();
    for (const Vec2 azimuth : azimuths)
      if (is_cast()) local.push_back(with_z(azimuth * elevation.x, elevation.y));
    world.resize(local.size());
    std::ranges::transform(local, world.begin(),
                           [&](Vec3 along) { return sweep.pose.direction_to_parent(along); });
    caster.cast(sweep.pose.position, world, options.range, hits);

    const std::size_t before = cloud.points.size();
    for (std::size_t i = 0; i < hits.size(); ++i) {
      if (!hits[i]) continue;
      if (const std::optional<Point> point = measure(local[i], *hits[i])) cloud.points.push_back(*point);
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
}  // namespace rays

double rays_per_channel(const LidarOptions& options, double step) {
  return std::floor(options.points_per_second * step / options.channels + 0.5 + rays::rounding_slack);
}

void scan_lidar(const Scene& scene, const LidarSweep& sweep, Random random, PointCloud<LidarPoint>& cloud) {
  const LidarOptions& options = sweep.options;
  // With a stream for each purpose, the same rays are skipped whatever the scene and the noise.
  Random noise = Random::stream(random.next(), "noise");
  Random losses = Random::stream(random.next(), "losses");
  const auto is_cast = [&] { return random.uniform() >= options.dropoff_general_rate; };
  rays::fill_cloud(
      scene, sweep, cloud, is_cast, [&](Vec3 local, const RayHit& hit) -> std::optional<LidarPoint> {
        const double intensity = exponential(-options.atmosphere_attenuation_rate * hit.distance);
        if (losses.uniform() < rays::loss_rate(options, intensity)) return std::nullopt;
        const double error = options.noise_stddev > 0 ? options.noise_stddev * noise.normal() : 0;
        const auto [x, y, z] = local * (hit.distance + error);
        return LidarPoint{static_cast<float>(x), static_cast<float>(y), static_cast<float>(z),
                          static_cast<float>(intensity)};
      });
}

void scan_lidar(const Scene& scene, const LidarSweep& sweep, PointCloud<SemanticLidarPoint>& cloud) {
  const auto is_cast = [] { return true; };
  rays::fill_cloud(scene, sweep, cloud, is_cast, [&](Vec3 local, const RayHit& hit) {
    const auto [x, y, z] = local * hit.distance;
    return SemanticLidarPoint{static_cast<float>(x),
                              static_cast<float>(y),
                              static_cast<float>(z),
                              static_cast<float>(-dot(hit.normal, sweep.pose.direction_to_parent(local))),
                              hit.instance != nullptr ? hit.instance->id : 0,
                              static_cast<std::uint32_t>(hit.tag)};
  });
}

}  // namespace roadtest
