#include "roadtest/sensors/ray_caster.hpp"

#include <map>

#include "rays/bvh.hpp"

namespace roadtest {
namespace rays {
namespace {

/// Encloses the instance, in the world's axes.
Aabb world_bounds(const Instance& instance) {
  const auto absolute = [](Vec3 v) { return Vec3{std::abs(v.x), std::abs(v.y), std::abs(v.z)}; };
  const Transform& transform = instance.transform;
  const Vec3 centre = transform.to_parent(instance.mesh->bounds.centre());
  const Vec3 size = instance.mesh->bounds.half_size();
  const Vec3 half = absolute(transform.forward) * size.x + absolute(transform.right) * size.y +
                    absolute(transform.up) * size.z;
  return {centre - half, centre + half};
}

bool passes(const Instance& instance, const RayFilter& filter) {
  return instance.actor ? instance.actor != filter.ignored : !filter.only_actors;
}

}  // namespace
}  // namespace rays

struct RayCaster::State {
  struct Target {
    const Instance* instance;
    Aabb bounds;
    const Bvh* bvh = nullptr;
  };

  std::vector<const Bvh*> layers;
  std::vector<Target> targets;
  rays::BoxTree target_tree;
  std::map<const Mesh*, Bvh> mesh_indices;

  const Bvh& bvh_of(Target& target) {
    const Mesh* mesh = target.instance->mesh;
    if (target.bvh == nullptr) target.bvh = &mesh_indices.try_emplace(mesh, std::span(mesh, 1)).first->second;
    return *target.bvh;
  }

  /// `test_along(direction)` makes the triangle test.
  template <class TestAlong>
  std::optional<RayHit> nearest(const Ray& ray, double radius, const TestAlong& test_along) {
    if (!is_finite(ray.origin) || !(dot(ray.direction, ray.direction) > 0) || !is_finite(ray.direction) ||
        !(ray.range >= 0))
      return std::nullopt;
    const rays::Probe probe(ray.origin, ray.direction, radius);
    double range = ray.range;
    const Bvh* best = nullptr;
    std::uint32_t triangle = 0;
    const Instance* owner = nullptr;
    const auto offer = [&](const Bvh& bvh, const std::optional<Bvh::Hit>& hit, const Instance* instance) {
      if (!hit) return;
      const bool wins_a_tie = best == nullptr || (owner != nullptr && instance < owner);
      if (hit->distance == range && !wins_a_tie) return;
      range = hit->distance;
      best = &bvh;
      triangle = hit->triangle;
      owner = instance;
    };

    const auto test = test_along(ray.direction);
    for (const Bvh* layer : layers) offer(*layer, layer->nearest(probe, range, test), nullptr);
    target_tree.traverse(probe, range, [&](std::uint32_t index) {
      Target& target = targets[index];
      if (!rays::distance_to(target.bounds, probe, range)) return;
      const Transform& transform = target.instance->transform;
      const rays::Probe local(transform.to_local(ray.origin), transform.direction_to_local(ray.direction),
                              radius);
      const Bvh& bvh = bvh_of(target);
      offer(bvh, bvh.nearest(local, range, test_along(local.direction)), target.instance);
    });

    if (best == nullptr) return std::nullopt;
    const Vec3 normal = best->normal(triangle);
    return RayHit{range, owner != nullptr ? owner->transform.direction_to_parent(normal) : normal,
                  best->tag(triangle), owner};
  }
};

RayCaster::RayCaster(const Scene& scene, const RayFilter& filter) : state_(std::make_unique<State>()) {
  if (!filter.only_actors)
    for (const StaticLayer* layer : scene.layers) state_->layers.push_back(&layer->bvh());
  std::vector<State::Target>& targets = state_->targets;
  Aabb all;
  for (const Instance& instance : scene.instances) {
    if (!rays::passes(instance, filter)) continue;
    const Aabb bounds = rays::world_bounds(instance);
    if (!is_finite(bounds.half_size())) continue;  // As for an empty mesh.
    targets.push_back({&instance, bounds});
    all.include(bounds.low);
    all.include(bounds.high);
  }
  state_->target_tree =
      rays::BoxTree(all, targets.size(), [&](std::uint32_t index) { return targets[index].bounds; });
}

RayCaster::RayCaster(RayCaster&& other) noexcept = default;
RayCaster::~RayCaster() = default;

std::optional<RayHit> RayCaster::cast(const Ray& ray) {
  return state_->nearest(ray, 0, [](Vec3 direction) { return rays::RayTest(direction); });
}

std::vector<RayHit> RayCaster::cast_all(const Ray& ray) {
  constexpr double gap = 1e-4;
  std::vector<RayHit> hits;
  double start = 0;
  while (auto hit = cast({ray.origin + ray.direction * start, ray.direction, ray.range - start})) {
    hit->distance += start;
    hits.push_back(*hit);
    start = std::max(hit->distance + gap, hit->distance * (1 + 1e-12));
  }
  return hits;
}

std::optional<RayHit> RayCaster::sweep_sphere(const Ray& ray, double radius) {
  if (!(radius > 0)) return cast(ray);
  return state_->nearest(ray, radius, [&](Vec3 direction) { return rays::SphereTest{direction, radius}; });
}

}  // namespace roadtest
