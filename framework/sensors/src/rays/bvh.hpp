#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "rays/box_tree.hpp"
#include "rays/triangle.hpp"

namespace roadtest {

/// An index of meshes' triangles, without their markings. The meshes must outlive it.
class Bvh {
 public:
  struct Hit {
    double distance;
    std::uint32_t triangle;
  };

  explicit Bvh(std::span<const Mesh> meshes);

  /// The nearest triangle within `range` by `test`, which is one of triangle.hpp; of equals, the first.
  template <class Test>
  std::optional<Hit> nearest(const rays::Probe& probe, double range, const Test& test) const {
    constexpr std::uint32_t none = std::numeric_limits<std::uint32_t>::max();
    Hit best{std::min(range, std::numeric_limits<double>::max()), none};
    tree_.traverse(probe, best.distance, [&](std::uint32_t triangle) {
      const double distance = test(corners(triangle, probe.origin));
      if (distance < best.distance || (distance == best.distance && triangle < best.triangle))
        best = {distance, triangle};
    });
    return best.triangle == none ? std::nullopt : std::optional(best);
  }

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
