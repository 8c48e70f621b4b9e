#pragma once

#include <vector>

#include "scenario/space.hpp"

namespace roadtest::fuzz {

/// Shrinking candidates for `value`, the simplest first: the default, then rounder numbers, with ties going
/// to the number nearer the default. For a list parameter, an earlier choice is simpler.
std::vector<double> simpler_values(const Axis& axis, double value);

}  // namespace roadtest::fuzz
