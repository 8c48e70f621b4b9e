#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "roadtest/geometry/box.hpp"
#include "roadtest/geometry/polygon.hpp"
#include "roadtest/map/lane.hpp"

namespace roadtest {

enum class SignalId : std::uint32_t {};
enum class ControllerId : std::uint32_t {};

enum class SignalKind : std::uint8_t { light, pedestrian_light, stop, yield, speed_limit, other };

/// The traffic that a signal faces: OpenDRIVE's `+`, `-` and `none`.
enum class Orientation : std::uint8_t { with_s, against_s, both };

/// OpenDRIVE's lane ids from `from` to `to`.
struct LaneRange {
  int from = 0;
  int to = 0;
};

/// A place where the file says that a signal applies, as it is written there.
struct SignalPlacement {
  RoadId road{};
  double s = 0;
  double t = 0;  ///< Positive to the left of the reference line.
  Orientation orientation = Orientation::both;
  std::vector<LaneRange> validities;
};

struct Signal {
  std::string id;  ///< As the file spells it. Some files repeat one.
  std::string name;
  std::string type;  ///< OpenDRIVE's code.
  SignalKind kind = SignalKind::other;
  Pose pose;               ///< Of the post.
  double speed_limit = 0;  ///< In m/s, for that kind.
  std::optional<ControllerId> controller;

  /// The rest is as the file has it, in OpenDRIVE's frame.
  SignalPlacement placement;
  std::vector<SignalPlacement> references;
  std::string subtype;
  std::string country;
  double value = 0;
  std::string unit;
  std::string text;
  bool dynamic = false;
  double height = 0;
  double width = 0;
  double z_offset = 0;
  double heading_offset = 0;
  double pitch = 0;
  double roll = 0;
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
  /// The junction lanes that the references name, and the first lane of each such way through the junction.
  /// Empty when the signal governs all who pass `at`.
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

/// Something solid that the map places: a pole, a building, a tree, a stretch of a barrier.
struct MapObject {
  std::string id;  ///< The copies of a repeated object share it.
  std::string name;
  std::string type;
  RoadId road{};
  Box box;
};

}  // namespace roadtest
