#include "rays/bvh.hpp"

#include "roadtest/sensors/scene.hpp"

namespace roadtest {

Bvh::Bvh(std::span<const Mesh> meshes) {
  std::size_t count = 0;
  for (const Mesh& mesh : meshes) count += mesh.triangles.size();
  triangles_.reserve(count);
  Aabb bounds;
  for (const Mesh& mesh : meshes) {
    if (mesh.triangles.empty()) continue;
    bounds.include(mesh.bounds.low);
    bounds.include(mesh.bounds.high);
    for (const auto& [indices, surface] : mesh.triangles)
      if (surface.material != Material::marking) triangles_.push_back({&mesh, indices, surface.tag});
  }
  tree_ = rays::BoxTree(bounds, triangles_.size(), [&](std::uint32_t triangle) {
    Aabb box;
    for (const Vec3 corner : corners(triangle, {})) box.include(corner);
    return box;
  });
}

void Bvh::intersect(const rays::Bundle& bundle, const rays::Beam& beam, std::uint32_t source,
                    rays::NearestHits& hits) const {
  tree_.traverse(beam, hits.furthest, [&](std::span<const std::uint32_t> leaf) {
    for (const std::uint32_t triangle : leaf)
      rays::intersect(bundle, corners(triangle, bundle.origin), {source, triangle}, hits);
    hits.furthest = std::ranges::max(std::span(hits.distances).first(bundle.size));
  });
}

const Bvh& StaticLayer::bvh() const {
  return *bvh_.get([this] { return std::make_shared<const Bvh>(meshes_); });
}

}  // namespace roadtest
