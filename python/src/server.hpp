#pragma once

#include "roadtest/runner/actor_manager.hpp"

namespace roadtest::python {

/// Stands in for a CARLA server: requests from roadtest.carla go to the run's ActorManager.
struct Server {
  ActorManager& actors;
  World& world = actors.world();
  const Town& town = *actors.scenario().town;
  std::uint64_t seed = actors.scenario().seed;
  Random places = Random::stream(seed, "navigation");  ///< For `get_random_location_from_navigation`.
};

}  // namespace roadtest::python
