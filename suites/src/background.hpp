#pragma once

#include <string>

#include "roadtest/suites/episode.hpp"

namespace roadtest {

/// The `seed` and `traffic` keys of the episode of that name.
std::string background_of(const std::string& episode, const Town& town, const BenchmarkOptions& options);

}  // namespace roadtest
