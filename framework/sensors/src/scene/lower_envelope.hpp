#pragma once

#include <vector>

#include "scene/pavement.hpp"

namespace roadtest::roads {

/// Each connecting road is level from side to side, so those of a sloping junction cross at different
/// heights. Returns `ribbons` with those of junctions pressed down to the lowest traffic lane of `lanes` on
/// their level, from which they rise smoothly to their own height. One that stands above no lane is
/// unchanged.
std::vector<Ribbon> lower_envelope(const Map& map, const Pavement& lanes, std::vector<Ribbon> ribbons);

}  // namespace roadtest::roads
