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

/// The longest run at the start of `directions` that is narrow enough to gain from traversing together.
Bundle first_bundle(Vec3 origin, std::span<const Vec3> directions) {
  constexpr double widest_chord = 0.12;
  Bundle bundle(origin);
  for (const Vec3 direction : directions.first(std::min(directions.size(), Bundle::capacity))) {
    if (!(distance_squared(direction, directions.front()) <= widest_chord * widest_chord)) break;
    bundle.add(direction);
  }
  return bundle;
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

  void intersect_instance(std::uint32_t index, const rays::Bundle& bundle, rays::NearestHits& hits) {
    const Transform& transform = targets[index].instance->transform;
    rays::Bundle local(transform.to_local(bundle.origin), bundle.radius);
    for (std::size_t ray = 0; ray < bundle.size; ++ray)
      local.add(transform.direction_to_local(bundle.direction(ray)));
    const auto source = static_cast<std::uint32_t>(layers.size() + index);
    bvh_of(targets[index]).intersect(local, rays::Beam(local), source, hits);
  }

  RayHit describe(rays::TriangleId triangle) const {
    if (triangle.source < layers.size()) {
      const Bvh& bvh = *layers[triangle.source];
      return {.normal = bvh.normal(triangle.index), .tag = bvh.tag(triangle.index)};
    }
    const auto& [instance, bounds, bvh] = targets[triangle.source - layers.size()];
    return {.normal = instance->transform.direction_to_parent(bvh->normal(triangle.index)),
            .tag = bvh->tag(triangle.index),
            .instance = instance};
  }

  /// Sets the element of `results` for each ray that hits.
  void trace(const rays::Bundle& bundle, double range, std::span<std::optional<RayHit>> results) {
    if (!is_finite(bundle.origin) || !(range >= 0)) return;
    const rays::Beam beam(bundle);
    rays::NearestHits hits(range);
    for (std::uint32_t i = 0; i < layers.size(); ++i) layers[i]->intersect(bundle, beam, i, hits);
    target_tree.traverse(beam, hits.furthest, [&](std::span<const std::uint32_t> leaf) {
      for (const std::uint32_t index : leaf)
        if (beam.distance_to(targets[index].bounds, hits.furthest)) intersect_instance(index, bundle, hits);
    });

    for (std::size_t ray = 0; ray < bundle.size; ++ray) {
      const rays::TriangleId triangle = hits.triangles[ray];
      if (triangle == rays::TriangleId{}) continue;
      results[ray] = ray > 0 && triangle == hits.triangles[ray - 1] ? *results[ray - 1] : describe(triangle);
      results[ray]->distance = hits.distances[ray];
    }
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

std::optional<RayHit> RayCaster::cast(const Ray& ray) { return sweep_sphere(ray, 0); }

void RayCaster::cast(Vec3 origin, std::span<const Vec3> directions, double range,
                     std::vector<std::optional<RayHit>>& hits) {
  hits.assign(directions.size(), std::nullopt);
  for (std::size_t first = 0; first < directions.size();) {
    const rays::Bundle bundle = rays::first_bundle(origin, directions.subspan(first));
    if (bundle.size > 0) state_->trace(bundle, range, std::span(hits).subspan(first));
    first += std::max<std::size_t>(bundle.size, 1);
  }
}

std::optional<RayHit> RayCaster::sweep_sphere(const Ray& ray, double radius) {
  if (!is_finite(ray.direction)) return std::nullopt;
  rays::Bundle bundle(ray.origin, radius > 0 ? radius : 0);
  bundle.add(ray.direction);
  std::optional<RayHit> hit;
  state_->trace(bundle, ray.range, {&hit, 1});
  return hit;
}

}  // namespace roadtest
