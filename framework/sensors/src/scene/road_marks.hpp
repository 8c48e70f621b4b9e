#pragma once

#include "roadtest/sensors/mesh_builder.hpp"
#include "scene/pavement.hpp"

namespace roadtest::roads {

/// Adds the decals: lane lines, crosswalks' stripes, and stop lines at lights and stop signs.
void add_road_marks(const Map& map, const Pavement& pavement, MeshBuilder& builder);

}  // namespace roadtest::roads
