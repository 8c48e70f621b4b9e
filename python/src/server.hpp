#pragma once

#include <map>
#include <memory>
#include <optional>

#include "roadtest/agents/autopilot.hpp"
#include "roadtest/runner/town.hpp"
#include "roadtest/walkers/crowd.hpp"

namespace roadtest::python {

/// A world, with what a CARLA server adds for its clients: autopilots and walkers' controllers on demand.
struct Server {
  const Town& town;
  World& world;
  std::uint64_t seed = 1;
  Random places = Random::stream(seed, "navigation");
  Crowd crowd{town};
  std::optional<Traffic> traffic{};
  std::map<ActorId, std::unique_ptr<Autopilot>> autopilots{};

  /// Gives the autopilots and the crowd their turn. Call it before each tick.
  void drive();
};

}  // namespace roadtest::python
