#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "roadtest/model/frame.hpp"
#include "roadtest/runner/actor_spec.hpp"

/// What a scenario's events can do.
namespace roadtest {

/// Takes a walker straight to a place, ignoring all rules.
struct WalkTo {
  std::string actor;
  Place to;
  double speed = WalkerOptions{}.speed;
};

/// Sets an agent's target speed. A vehicle with no agent is held at that speed.
struct SetSpeed {
  std::string actor;
  double speed = 0;
  std::optional<double> rate{};  ///< In m/s². The target speed then ramps from the present speed.
};

struct SetDestination {
  std::string actor;
  Place to;
};

struct ChangeLane {
  std::string actor;
  LaneChange change;
};

/// Overrides a vehicle's agent with a fixed control, for `duration` seconds.
struct SetControl {
  std::string actor;
  Control control;
  double duration = infinity;
};

struct SetLight {
  std::vector<SignalId> lights;
  LightState state = LightState::red;
};

struct Spawn {
  ActorSpec actor;
};

struct Destroy {
  std::string actor;
};

using Action =
    std::variant<WalkTo, SetSpeed, SetDestination, ChangeLane, SetControl, SetLight, Spawn, Destroy>;

}  // namespace roadtest
