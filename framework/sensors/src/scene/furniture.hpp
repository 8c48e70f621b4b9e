#pragma once

#include <vector>

#include "roadtest/sensors/town_scene.hpp"
#include "scene/terrain.hpp"

namespace roadtest::scenery {

/// Adds what the map holds beside its lanes: signs, the poles of signs and lights, and solid objects. The
/// lights' heads go to `heads`, since their lamps change.
void add_furniture(const Map& map, const Terrain& terrain, MeshBuilder& builder,
                   std::vector<SignalHead>& heads);

}  // namespace roadtest::scenery
