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
  other,
};

/// OpenDRIVE's word for it.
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

/// The lanes that routes follow.
inline constexpr LaneTypes driving_lanes{LaneType::driving, LaneType::entry, LaneType::exit,
                                         LaneType::off_ramp, LaneType::on_ramp};

/// The surface that is meant for vehicles.
inline constexpr LaneTypes roadway_lanes{LaneType::driving,       LaneType::stop,       LaneType::shoulder,
                                         LaneType::biking,        LaneType::restricted, LaneType::parking,
                                         LaneType::bidirectional, LaneType::entry,      LaneType::exit,
                                         LaneType::off_ramp,      LaneType::on_ramp};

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

/// OpenDRIVE's word for it.
std::string_view name(MarkType type);

/// OpenDRIVE's `standard` is white.
enum class MarkColor : std::uint8_t { white, yellow, blue, green, red, other };

/// The mark on one side of a lane, as that lane's traffic meets it.
struct RoadMark {
  MarkType type = MarkType::none;
  bool crossable = false;  ///< Whether it permits a change from this lane to the other side.
  bool solid = false;      ///< Whether the line nearest to this lane is unbroken.
  MarkColor color = MarkColor::white;
  double width = 0;
  bool crossable_back = false;  ///< Whether it permits a change from the other side to this lane.
};

/// One lane of one lane section.
struct Lane {
  RoadId road{};
  std::uint32_t section = 0;  ///< From 0, in order of s.
  int number = 0;             ///< OpenDRIVE's lane id: negative on the right of the reference line.
  LaneType type = LaneType::none;
  bool with_s = true;  ///< Whether its traffic moves toward larger s.
  double s_min = 0;
  double s_max = 0;
  std::optional<JunctionId> junction;
  /// All four are as the lane's traffic sees them. A neighbour may be of any type, and may be oncoming.
  std::vector<LaneId> successors;
  std::vector<LaneId> predecessors;
  std::optional<LaneId> left;
  std::optional<LaneId> right;

  double entry_s() const { return with_s ? s_min : s_max; }
  double exit_s() const { return with_s ? s_max : s_min; }
  /// Along s, which on a bend is not the length of the lane's centre.
  double length() const { return s_max - s_min; }
  /// How much s lies between the entry and `s`.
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
  std::string id;  ///< As the file spells it.
  std::string name;
  double length = 0;
  std::optional<JunctionId> junction;
  bool left_hand_traffic = false;
  std::vector<LaneId> lanes;  ///< Of all its sections.
};

struct Junction {
  std::string id;
  std::vector<LaneId> lanes;  ///< Of its connecting roads; a direct junction has none.
};

}  // namespace roadtest
