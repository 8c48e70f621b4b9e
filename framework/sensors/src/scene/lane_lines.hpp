#pragma once

#include "roadtest/sensors/mesh_builder.hpp"
#include "scene/pavement.hpp"

namespace roadtest::roads {

Surface paint_of(MarkColor colour);

/// Adds the lines along the lanes' borders. A line that two roads share is painted once, and a junction's
/// lines are left out where they would run across its other lanes.
void add_lane_lines(const Map& map, const Pavement& pavement, MeshBuilder& builder);

/// About how many triangles the lines need besides those that follow the lanes' bends, without building them.
double estimate_line_triangles(const Map& map);

}  // namespace roadtest::roads
