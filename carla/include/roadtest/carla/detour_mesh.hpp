#pragma once

#include <string>

#include "roadtest/model/nav_mesh.hpp"

namespace roadtest::carla {

/// The bytes of the navigation file that CARLA's client loads for its walkers: a set of Detour tiles. Empty
/// if the mesh has no sidewalk that is wide enough to walk on. The same mesh gives the same bytes. A town
/// takes up to a few seconds, so keep the result. Throws InputError for a mesh that is too large for Detour.
std::string detour_mesh(const NavMesh& mesh);

}  // namespace roadtest::carla
