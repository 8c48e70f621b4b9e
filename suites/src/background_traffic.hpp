#pragma once

#include "episode.hpp"

namespace roadtest {

/// Sets the `traffic` of the episode's scenario, and a `seed` derived from the options' seed and its name.
void add_background_traffic(Episode& episode, const BenchmarkOptions& options);

}  // namespace roadtest
