#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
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
  std::optional<double>
      acceleration{};  ///< In m/s², for setting off and for stopping. By default both are instant.
};

/// Takes a scripted actor on a smooth path through some places. A walker stops at the last, and a vehicle
/// goes on.
struct FollowPath {
  std::string actor;
  std::vector<Place> path;
  std::optional<double> speed{};  ///< By default the actor's present speed, or a walking pace.
  double acceleration = infinity;
};

/// Sends a scripted actor through a place, timed to collide there with another actor that holds its speed.
struct Meet {
  std::string actor;
  std::string with;
  Place at;
  std::optional<double> speed{};  ///< By default the actor's present speed, or a walking pace.
  double acceleration = infinity;
  /// Where the actor's centre is at the impact, as a share of the width of `with`, from the side that the
  /// actor comes from. By default the middle.
  std::optional<double> impact{};
};

/// Sets a scripted actor's speed, or an agent's target speed.
struct SetSpeed {
  std::string actor;
  double speed = 0;
  std::optional<double> rate{};  ///< In m/s². The target speed then ramps from the present speed.
};

struct SetDestination {
  std::string actor;
  Place to;
};

enum class TransitionShape : std::uint8_t { sinusoidal, linear, cubic };

/// How a vehicle moves sideways. An agent takes only the `duration`.
struct LateralProfile {
  double duration = LaneChange{}.duration;
  std::optional<double> lateral_speed{};  ///< The peak, which takes the place of `duration`.
  std::optional<double> distance{};       ///< Metres along the lane, which take the place of both.
  TransitionShape shape = TransitionShape::sinusoidal;
};

struct ChangeLane {
  std::string actor;
  Side side = Side::left;
  LateralProfile profile{};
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

struct SetWeather {
  std::optional<Weather> preset{};  ///< With none, the fields change the weather as it then is.
  std::vector<std::pair<double Weather::*, double>> fields{};
};

using Action = std::variant<WalkTo, SetSpeed, SetDestination, ChangeLane, SetControl, SetLight, Spawn,
                            Destroy, FollowPath, Meet, SetWeather>;

}  // namespace roadtest
