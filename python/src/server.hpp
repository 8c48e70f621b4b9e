#pragma once

#include "roadtest/runner/actor_manager.hpp"
#include "sensor_set.hpp"

namespace roadtest::python {

/// Stands in for a CARLA server: requests from roadtest.carla go to the run's ActorManager.
struct Server {
  /// A weather whose event is still queued in the world.
  struct QueuedWeather {
    std::int64_t tick = 0;  ///< When it was reported.
    Weather weather;
  };

  ActorManager& actors;
  World& world = actors.world();
  const Town& town = *actors.scenario().town;
  std::uint64_t seed = actors.scenario().seed;
  Random places = Random::stream(seed, "navigation");  ///< For `get_random_location_from_navigation`.
  SensorSet sensors{town};
  std::optional<QueuedWeather> queued_weather{};

  /// The actor with this index. Throws InputError if it was destroyed.
  ActorId present(std::size_t index) const;
  /// The weather as it was last set, which sensors see from the next Frame on.
  const Weather& weather() const;
  void set_weather(const Weather& wanted);
};

}  // namespace roadtest::python
