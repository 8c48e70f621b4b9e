#pragma once

#include "casters.hpp"
#include "roadtest/carla/episode.hpp"
#include "roadtest/carla/ray_queries.hpp"

namespace roadtest::python {

/// The Episode that one roadtest.carla World talks to, with what CARLA's client would keep beside it.
struct Server : carla::Episode {
  using Episode::Episode;
  Server(const Server& original, ActorManager& copied) : Episode(original, copied), places(original.places) {}

  /// For `get_random_location_from_navigation`.
  Random places = Random::stream(manager().scenario().seed, "navigation");
  std::optional<carla::RayQueries> rays;  ///< Made by the first ray cast.
};

}  // namespace roadtest::python
