#include "rays/bvh.hpp"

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

const Bvh& StaticLayer::bvh() const {
  return *bvh_.get([this] { return std::make_shared<const Bvh>(meshes_); });
}

}  // namespace roadtest
