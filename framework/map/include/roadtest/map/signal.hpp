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

/// What a sign of the kind `speed_limit` does. After an end, the map's speed record applies again.
enum class SpeedSign : std::uint8_t { limit, end_of_limit, zone, end_of_zone };

/// The kinds of speed zone, from the outermost to the innermost. A town may hold a district, such as a 30
/// zone, and either may hold a street with a limit of its own, such as a living street. A zone's start and
/// its end both end the zones of the inner kinds.
enum class ZoneKind : std::uint8_t { town, district, street };
constexpr std::size_t zone_kinds = 3;

/// The turns that a light's arrows show. A round light has none.
struct LightArrows {
  bool left = false;
  bool straight = false;
  bool right = false;
  bool u_turn = false;

  bool any() const { return left || straight || right || u_turn; }
  bool operator==(const LightArrows&) const = default;
};

/// The traffic that a signal faces: OpenDRIVE's `+`, `-` and `none`.
enum class Orientation : std::uint8_t { with_s, against_s, both };

/// An inclusive range of OpenDRIVE lane ids.
struct LaneRange {
  int from = 0;
  int to = 0;
};

/// Where a signal or a signal reference applies, exactly as the file gives it.
struct SignalPlacement {
  RoadId road{};
  double s = 0;
  double t = 0;  ///< Positive to the left of the reference line.
  Orientation orientation = Orientation::both;
  std::vector<LaneRange> validities;
};

struct Signal {
  std::string id;  ///< The id in the OpenDRIVE file. It need not be unique.
  std::string name;
  std::string type;  ///< OpenDRIVE's type code, such as "206" for a stop sign.
  SignalKind kind = SignalKind::other;
  Pose pose;               ///< The pose of the physical sign or light.
  double speed_limit = 0;  ///< In m/s; set only for a speed limit sign.
  SpeedSign speed_sign = SpeedSign::limit;
  ZoneKind zone_kind = ZoneKind::district;  ///< Of the zone that the sign starts or ends.
  LightArrows arrows;
  /// False if the reader could not tell all that the signal means. Its kind is then `other`, except for a
  /// sign that may also be a light.
  bool known = true;
  std::optional<ControllerId> controller;

  /// The remaining fields are copied from the file, in OpenDRIVE's frame.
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
  /// True for a speed sign that the file gives as an <object>. It applies to the direction of the nearest
  /// lane, whatever its orientation.
  bool is_object = false;

  bool borders_zone() const { return speed_sign == SpeedSign::zone || speed_sign == SpeedSign::end_of_zone; }
};

/// A group of lights that switch together. A junction's controllers get green in order of `sequence`.
struct Controller {
  std::string id;
  int sequence = 0;
  std::vector<SignalId> signals;
  std::optional<JunctionId> junction;
};

/// A stop line: where a light, or a stop, yield or speed sign, takes effect on one driving lane. It is at the
/// signal's s or, for a signal inside a junction, at the junction's entry.
struct SignalLine {
  SignalId signal{};
  Waypoint at;  ///< At a junction's entry, this is the exit of the incoming lane if there is only one.
  /// The junction lanes that the signal applies to, plus the lane by which each one's path enters the
  /// junction. Empty if the signal applies to all traffic that passes `at`.
  std::vector<LaneId> ways;
  Vec3 centre;
  Vec2 forward;    ///< The direction of travel, a unit vector.
  Segment across;  ///< From the lane's left edge to its right.
  /// For an arrow: the round light that governs `ways` while the arrow is off.
  std::optional<SignalId> when_dark{};
};

}  // namespace roadtest
