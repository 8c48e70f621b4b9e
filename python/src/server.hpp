#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>

#include "roadtest/agents/autopilot.hpp"
#include "roadtest/runner/town.hpp"
#include "roadtest/walkers/crowd.hpp"

namespace roadtest::python {

/// A vehicle that the traffic manager drives.
struct Managed {
  std::unique_ptr<Autopilot> autopilot;
  AutopilotOptions options;
  double share_of_limit = 1;  ///< The speed that it wants, unless `options` names one.
};

/// A world, with what a CARLA server adds for its clients: autopilots and walkers' controllers on demand.
struct Server {
  const Town& town;
  World& world;
  std::uint64_t seed = 1;
  Random places = Random::stream(seed, "navigation");
  Crowd crowd{town};
  std::optional<Traffic> traffic{};
  std::map<ActorId, Managed> managed{};
  std::set<ActorId> without_physics{};  ///< They stay where they are put.

  /// Gives the autopilots and the crowd their turn. Call it before each tick.
  void drive();
};

}  // namespace roadtest::python
