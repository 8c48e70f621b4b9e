#pragma once

#include <vector>

#include "roadtest/suites/corl.hpp"

namespace roadtest {

/// `count` shortest routes that suit the task, always the same ones; or none. The two navigation tasks share
/// theirs.
std::vector<Route> draw_routes(const Town& town, CorlTask task, std::size_t count);

}  // namespace roadtest
