#pragma once

#include <vector>

#include "roadtest/suites/corl.hpp"

namespace roadtest {

/// Samples `count` shortest routes that suit the task, from a fixed seed, or none if the map has too few.
/// Both navigation tasks get the same routes.
std::vector<Route> sample_routes(const Town& town, CorlTask task, std::size_t count);

}  // namespace roadtest
