#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "roadtest/geometry/polygon.hpp"
#include "roadtest/map/lane.hpp"

namespace roadtest {

enum class SignalId : std::uint32_t {};
enum class ControllerId : std::uint32_t {};

enum class SignalKind : std::uint8_t { light, pedestrian_light, stop, yield, speed_limit, other };

struct Signal {
  std::string id;  ///< As the file spells it. Some files repeat one.
  std::string name;
  std::string type;  ///< OpenDRIVE's code.
  SignalKind kind = SignalKind::other;
  Pose pose;               ///< Of the post.
  double speed_limit = 0;  ///< In m/s, for that kind.
  std::optional<ControllerId> controller;
};

/// Lights that switch together. The controllers of one junction take turns, in order of `sequence`.
struct Controller {
  std::string id;
  int sequence = 0;
  std::vector<SignalId> signals;
  std::optional<JunctionId> junction;
};

/// Where a light, or a stop, yield or speed sign, takes effect on one driving lane: at the signal's s, or
/// at the junction's entry for a reference inside one.
struct SignalLine {
  SignalId signal{};
  Waypoint at;  ///< For a junction's entry, the exit of the lane that leads in, where there is just one.
  /// The junction lanes that the references name. Empty when the signal governs all who pass `at`.
  std::vector<LaneId> ways;
  Vec3 centre;
  Vec2 forward;    ///< The direction of travel, a unit vector.
  Segment across;  ///< From the lane's left edge to its right.
};

struct Crosswalk {
  RoadId road{};
  double s = 0;
  std::vector<Vec3> outline;  ///< The first corner is not repeated.
};

}  // namespace roadtest
