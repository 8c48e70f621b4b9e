#pragma once

#include "roadtest/runner/actor_manager.hpp"
#include "sensor_set.hpp"
#include "stated_weather.hpp"

namespace roadtest::python {

/// Stands in for a CARLA server: requests from roadtest.carla go to the run's ActorManager.
struct Server {
  /// The lamps that this client has switched, and whose events are still queued in the world.
  struct Queue {
    std::int64_t tick = 0;  ///< When they were reported.
    std::vector<std::pair<ActorId, LampSet>> lamps;
  };

  ActorManager& actors;
  /// An agent is under test, so it cannot change the scenario's weather, or sensors that it did not spawn.
  bool serves_agent = false;
  World& world = actors.world();
  const Town& town = *actors.scenario().town;
  std::uint64_t seed = actors.scenario().seed;
  Random places = Random::stream(seed, "navigation");  ///< For `get_random_location_from_navigation`.
  SensorSet sensors{town};
  Queue queue{};
  bool scenario_sets_weather = sets_weather(actors.scenario());
  std::optional<bool> scenario_replays_weather{};  ///< Found when first needed.

  /// The actor with this index. Throws InputError if it was destroyed.
  ActorId present(std::size_t index) const;

  /// Switches a lamp, which `lamps` shows at once, and sensors from the next Frame on.
  void set_lamp(ActorId actor, const LampSet& lamp);
  const Weather& weather() const { return world.appearance().weather(); }
  /// Returns false if the scenario's weather stays instead.
  bool set_weather(const Weather& wanted);
  /// The mode of each of the actor's lamps that was ever switched.
  std::map<std::string, LampMode> lamps(ActorId actor) const;
};

}  // namespace roadtest::python
