#pragma once

#include "roadtest/map/object.hpp"
#include "roadtest/sensors/mesh_builder.hpp"

namespace roadtest::scenery {

/// A shape that fits the object's type or name, and about fills the solid that bodies hit.
void add_map_object(const MapObject& object, MeshBuilder& builder);

}  // namespace roadtest::scenery
