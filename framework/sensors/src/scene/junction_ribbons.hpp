#pragma once

#include "scene/pavement.hpp"

namespace roadtest::roads {

/// The asphalt between each junction's arms, and a sidewalk round each corner at which the map's sidewalks
/// stop. A junction that encloses an island, such as a roundabout, gets no asphalt.
std::vector<Ribbon> junction_ribbons(const Map& map, const Pavement& lanes);

}  // namespace roadtest::roads
