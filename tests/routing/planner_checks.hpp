#pragma once

#include <cstdint>

#include "roadtest/model/town_view.hpp"

namespace roadtest::test {

/// Plans routes between `count` random pairs of points, including lane ends. Expects each route to be
/// drivable, to cost what both oracles say, to have no gap of 15 m, and to have exact search counts. Returns
/// the number of routes found.
int check_random_routes(const TownView& town, int count, std::uint64_t seed = 1);

}  // namespace roadtest::test
