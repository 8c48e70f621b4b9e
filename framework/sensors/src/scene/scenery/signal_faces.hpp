#pragma once

#include "roadtest/sensors/mesh_builder.hpp"
#include "scene/scenery/signal_layout.hpp"

namespace roadtest::scenery {

/// A housing with its lamps, for vehicles or for pedestrians.
Mesh light_head(const Signal& light, const SignalFace& face);

void add_sign(const Signal& sign, const SignalFace& face, MeshBuilder& builder);

}  // namespace roadtest::scenery
