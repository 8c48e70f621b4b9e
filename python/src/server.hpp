#pragma once

#include "roadtest/runner/actor_manager.hpp"

namespace roadtest::python {

/// The end of CARLA's API that faces a run: what a client asks of a server goes to the run's ActorManager.
struct Server {
  ActorManager& actors;
  World& world = actors.world();
  const Town& town = *actors.scenario().town;
  std::uint64_t seed = actors.scenario().seed;
  Random places = Random::stream(seed, "navigation");  ///< For `get_random_location_from_navigation`.
};

}  // namespace roadtest::python
