#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "rays/box_tree.hpp"
#include "rays/triangle.hpp"

namespace roadtest {

/// An index of meshes' triangles, without their markings. The meshes must outlive it.
class Bvh {
 public:
  explicit Bvh(std::span<const Mesh> meshes);

  /// Offers `hits` the bundle's contacts, with `source` in their ids.
  void intersect(const rays::Bundle& bundle, const rays::Beam& beam, std::uint32_t source,
                 rays::NearestHits& hits) const;

  Tag tag(std::uint32_t triangle) const { return triangles_[triangle].tag; }
  Vec3 normal(std::uint32_t triangle) const { return normalized(rays::area_normal(corners(triangle, {}))); }

 private:
  struct Triangle {
    const Mesh* mesh;
    std::array<std::uint16_t, 3> corners;
    Tag tag;
  };

  rays::Corners corners(std::uint32_t triangle, Vec3 origin) const {
    const auto& [mesh, indices, tag] = triangles_[triangle];
    return {mesh->vertex(indices[0]) - origin, mesh->vertex(indices[1]) - origin,
            mesh->vertex(indices[2]) - origin};
  }

  std::vector<Triangle> triangles_;
  rays::BoxTree tree_;
};

}  // namespace roadtest
