#pragma once

#include <cstdint>

#include "roadtest/model/town_view.hpp"

namespace roadtest::test {

/// Plans between seeded points, lane ends among them. Each route must be drivable, cost what both oracles
/// say, have its points under 15 m apart and be exact at every limit. Returns how many searches found a
/// route.
int check_random_routes(const TownView& town, int count, std::uint64_t seed = 1);

}  // namespace roadtest::test
