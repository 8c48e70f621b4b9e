#pragma once

#include <span>
#include <vector>

#include "roadtest/model/nav_mesh.hpp"

namespace roadtest::walkers {

struct PathPoint {
  Vec3 position;
  Area area = Area::sidewalk;  ///< The area type of the leg that ends at this point.
};

/// String pulling: the shortest path from `from` to `to` through a corridor's portals, keeping `margin` from
/// their ends. The path has a point at each corner, and wherever the area type changes.
std::vector<PathPoint> string_pull(const NavMesh& mesh, std::span<const std::uint32_t> corridor, Vec3 from,
                                   Vec3 to, double margin);

}  // namespace roadtest::walkers
