#pragma once

#include <span>
#include <vector>

#include "roadtest/model/nav_mesh.hpp"

namespace roadtest::walkers {

struct PathPoint {
  Vec3 position;
  Area area = Area::sidewalk;  ///< Of the leg that ends here.
};

/// The shortest line from `from` to `to` through the portals of a corridor, `margin` clear of their ends. It
/// has a point at each bend, and wherever it passes into another kind of area.
std::vector<PathPoint> pull_tight(const NavMesh& mesh, std::span<const std::uint32_t> corridor, Vec3 from,
                                  Vec3 to, double margin);

}  // namespace roadtest::walkers
