#include "roadtest/sensors/radar.hpp"

#include <cmath>

#include "roadtest/geometry/angle.hpp"
#include "roadtest/sensors/ray_caster.hpp"

namespace roadtest {

double rays_per_tick(const RadarOptions& options, double step) {
  return std::floor(options.points_per_second * step + 1e-9);
}

void scan_radar(const Scene& scene, const RadarBeam& beam, Random random, RadarScan& found) {
  const auto half_tangent = [](double fov) { return direction(fov / 2).y / direction(fov / 2).x; };
  const Vec2 spread{half_tangent(beam.options.horizontal_fov), half_tangent(beam.options.vertical_fov)};
  RayCaster caster(scene);
  found.detections.clear();
  for (auto left = static_cast<int>(rays_per_tick(beam.options, beam.step)); left > 0; --left) {
    const double radius = random.uniform();
    const Vec2 offset = direction(random.uniform(0, 2 * pi)) * radius;
    const Vec3 aim{1, offset.x * spread.x, offset.y * spread.y};
    const Vec3 along = beam.pose.direction_to_parent(normalized(aim));
    const std::optional<RayHit> hit =
        caster.cast({beam.pose.position, along, beam.options.range * length(aim)});
    if (!hit) continue;
    const Vec3 velocity = hit->instance != nullptr ? hit->instance->velocity : Vec3{};
    found.detections.push_back({.velocity = static_cast<float>(dot(velocity - beam.velocity, along)),
                                .azimuth = static_cast<float>(angle_of(aim.xy())),
                                .altitude = static_cast<float>(angle_of({length(aim.xy()), aim.z})),
                                .depth = static_cast<float>(hit->distance)});
  }
}

}  // namespace roadtest
