#pragma once

#include <vector>

#include "scenario/space.hpp"

namespace roadtest::fuzz {

/// Some values that are simpler than this one, the simplest first. The default is the simplest of all. After
/// it, a rounder number is simpler, and of two as round, the one nearer the default. In a list, the earlier
/// is.
std::vector<double> simpler_values(const Axis& axis, double value);

}  // namespace roadtest::fuzz
