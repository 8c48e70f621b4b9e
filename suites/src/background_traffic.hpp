#pragma once

#include "episode.hpp"

namespace roadtest {

/// Sets the scenario's `traffic`, and a `seed` derived from the options' seed and the episode's name.
void add_background_traffic(Episode& episode, const BenchmarkOptions& options);

}  // namespace roadtest
