#include "roadtest/carla/ray_queries.hpp"

#include "placement.hpp"
#include "roadtest/sensors/ray_caster.hpp"

namespace roadtest::carla {

std::optional<LabelledPoint> RayQueries::project_point(const World& world, Vec3 from, Vec3 direction,
                                                       double range) {
  const std::vector<LabelledPoint> hits = cast(world, from, direction, range, 1);
  return hits.empty() ? std::nullopt : std::optional(hits.front());
}

std::vector<LabelledPoint> RayQueries::cast_ray(const World& world, Vec3 from, Vec3 to) {
  constexpr std::size_t most_hits = 1000;
  return from == to ? std::vector<LabelledPoint>()
                    : cast(world, from, to - from, distance(from, to), most_hits);
}

std::vector<LabelledPoint> RayQueries::cast(const World& world, Vec3 from, Vec3 direction, double range,
                                            std::size_t most) {
  require_valid({from});
  require_valid({direction});
  if (!(length(direction) > 0 && range >= 0))
    throw InputError("a ray needs a direction, and a length of 0 or more");
  RayCaster caster(composer_.compose(world.frame(), world.appearance()));
  Ray ray{from, direction / length(direction), range};
  std::vector<LabelledPoint> hits;
  while (hits.size() < most) {
    const std::optional<RayHit> hit = caster.cast(ray);
    if (!hit) break;
    ray.origin += ray.direction * hit->distance;
    ray.range -= hit->distance;
    hits.push_back({ray.origin, hit->tag});
  }
  return hits;
}

}  // namespace roadtest::carla
