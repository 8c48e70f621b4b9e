#pragma once

#include <span>

#include "roadtest/model/actor.hpp"
#include "roadtest/model/appearance.hpp"
#include "roadtest/sensors/mesh.hpp"

namespace roadtest::shapes {

/// The lamps of a vehicle that shine at `time`. Those that were never `switched` follow the control and the
/// darkness.
LampMask lit_lamps(std::span<const LampSet> switched, const Control& control, bool dark, double time);

}  // namespace roadtest::shapes
