#pragma once

#include <cstddef>
#include <vector>

#include "roadtest/base/random.hpp"
#include "roadtest/model/nav_mesh.hpp"
#include "roadtest/walkers/walker_options.hpp"
#include "roadtest/world/world.hpp"

namespace roadtest {

/// One walker of the background traffic, ready for `World::spawn` and `Crowd::add`.
struct WalkerPlacement {
  const Blueprint* blueprint = nullptr;
  Pose pose;  ///< The position is at ground level.
  WalkerOptions options;
};

/// Picks random sidewalk positions for walkers, clear of each other and of the world's actors. `cross_factor`
/// is the probability that a walker may cross anywhere. Throws InputError if `cross_factor` is outside [0,
/// 1], if the mesh has no sidewalk, or if `count` walkers do not fit.
std::vector<WalkerPlacement> place_walkers(const NavMesh& mesh, const World& world, std::size_t count,
                                           double cross_factor, Random random);

}  // namespace roadtest
