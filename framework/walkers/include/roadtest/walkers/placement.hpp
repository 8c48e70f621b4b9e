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
  Pose pose;  ///< On the ground.
  WalkerOptions options;
};

/// Spreads walkers over the sidewalks, clear of each other and of the world's actors. `cross_factor` is the
/// chance that each may cross anywhere. Throws InputError when that is not from 0 to 1, when the mesh has no
/// sidewalk, and when so many do not fit.
std::vector<WalkerPlacement> place_walkers(const NavMesh& mesh, const World& world, std::size_t count,
                                           double cross_factor, Random random);

}  // namespace roadtest
