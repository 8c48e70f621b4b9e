#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "roadtest/geometry/pose.hpp"

namespace roadtest {

enum class RoadId : std::uint32_t {};
enum class LaneId : std::uint32_t {};
enum class JunctionId : std::uint32_t {};

enum class LaneType : std::uint8_t {
  none,
  driving,
  stop,
  shoulder,
  biking,
  sidewalk,
  border,
  restricted,
  parking,
  bidirectional,
  median,
  curb,
  road_works,
  tram,
  rail,
  entry,
  exit,
  off_ramp,
  on_ramp,
  bus,
  taxi,
  hov,
  shared,
  other,
};

/// The type's name in OpenDRIVE.
std::string_view name(LaneType type);

/// A set of lane types.
class LaneTypes {
 public:
  constexpr LaneTypes(std::initializer_list<LaneType> types) {
    for (const LaneType type : types) bits_ |= 1U << static_cast<unsigned>(type);
  }
  static constexpr LaneTypes all() {
    LaneTypes types{};
    types.bits_ = ~0U;
    return types;
  }
  constexpr bool contains(LaneType type) const { return (bits_ >> static_cast<unsigned>(type) & 1U) != 0; }
  constexpr bool overlaps(LaneTypes other) const { return (bits_ & other.bits_) != 0; }
  constexpr LaneTypes operator|(LaneTypes other) const {
    other.bits_ |= bits_;
    return other;
  }
  bool operator==(const LaneTypes&) const = default;

 private:
  std::uint32_t bits_ = 0;
};

/// The lane types that routes may use.
inline constexpr LaneTypes driving_lanes{LaneType::driving, LaneType::entry, LaneType::exit,
                                         LaneType::off_ramp, LaneType::on_ramp};

/// The lane types that make up the road surface for vehicles.
inline constexpr LaneTypes roadway_lanes{
    LaneType::driving, LaneType::stop,          LaneType::shoulder, LaneType::biking, LaneType::restricted,
    LaneType::parking, LaneType::bidirectional, LaneType::entry,    LaneType::exit,   LaneType::off_ramp,
    LaneType::on_ramp, LaneType::bus,           LaneType::taxi,     LaneType::hov,    LaneType::shared};

enum class MarkType : std::uint8_t {
  none,
  solid,
  broken,
  solid_solid,
  solid_broken,
  broken_solid,
  broken_broken,
  botts_dots,
  grass,
  curb,
  other,
};

/// The type's name in OpenDRIVE.
std::string_view name(MarkType type);

/// A lane marking's colour. OpenDRIVE's `standard` is read as white.
enum class MarkColor : std::uint8_t { white, yellow, blue, green, red, other };

/// The marking on one side of a lane, as seen by that lane's traffic.
struct RoadMark {
  MarkType type = MarkType::none;
  bool crossable = false;  ///< True if a lane change out of this lane is allowed.
  bool solid = false;      ///< True if the line nearest to this lane is solid.
  MarkColor color = MarkColor::white;
  double width = 0;
  bool crossable_back = false;  ///< True if a lane change into this lane is allowed.
};

/// One lane of one lane section.
struct Lane {
  RoadId road{};
  std::uint32_t section = 0;  ///< The lane section's index in its road, in order of s.
  int number = 0;             ///< OpenDRIVE's lane id: negative on the right of the reference line.
  LaneType type = LaneType::none;
  bool with_s = true;  ///< True if the lane's traffic moves toward larger s.
  double s_min = 0;
  double s_max = 0;
  std::optional<JunctionId> junction;
  /// Links and neighbours are in the direction of travel. A neighbour may be of any type, and may be
  /// oncoming.
  std::vector<LaneId> successors;
  std::vector<LaneId> predecessors;
  std::optional<LaneId> left;
  std::optional<LaneId> right;
  /// A lane for both directions is held twice, once for each direction. This is the other of the two.
  std::optional<LaneId> reverse;

  double entry_s() const { return with_s ? s_min : s_max; }
  double exit_s() const { return with_s ? s_max : s_min; }
  /// The lane's extent in s. On a bend this differs from the length of its centre line.
  double length() const { return s_max - s_min; }
  /// The distance along s from the lane's entry to `s`.
  double progress(double s) const { return with_s ? s - s_min : s_max - s; }
  /// The inverse of `progress`.
  double s_after(double progress) const { return with_s ? s_min + progress : s_max - progress; }
};

/// A point on the centre of a lane.
struct Waypoint {
  LaneId lane{};
  double s = 0;

  bool operator==(const Waypoint&) const = default;
};

struct Road {
  std::string id;  ///< The id in the OpenDRIVE file.
  std::string name;
  double length = 0;
  std::optional<JunctionId> junction;
  bool left_hand_traffic = false;
  std::vector<LaneId> lanes;  ///< The lanes of all the road's sections.
};

/// A junction's rule that traffic on the road `low` gives way to traffic on the road `high`.
struct RoadPriority {
  RoadId high{};
  RoadId low{};
};

/// The stretch of a road that lies in a junction of the type `crossing`.
struct CrossingSection {
  RoadId road{};
  double s_min = 0;
  double s_max = 0;
};

/// One of a junction's <connection> elements.
struct JunctionConnection {
  std::string id;  ///< The id in the OpenDRIVE file.
  RoadId road{};   ///< The connecting road, or a direct junction's linked road.
};

struct Junction {
  std::string id;
  std::vector<LaneId>
      lanes;  ///< The lanes of the connecting roads; empty for a direct junction or a crossing.
  std::vector<RoadPriority> priorities;
  std::vector<CrossingSection> crossing;        ///< Where roads cross with no way from one to the other.
  std::vector<JunctionConnection> connections;  ///< In the order of the file.
};

}  // namespace roadtest
