#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "road_shape.hpp"
#include "roadtest/base/id.hpp"
#include "roadtest/map/signal.hpp"
#include "source.hpp"

/// The contents of an OpenDRIVE file, with each element validated in isolation. Ids are still text, and every
/// s is measured from the road's start.
namespace roadtest {

/// An end of a road or a lane: `start` has the smaller s.
enum class End { start, end };

struct LaneRecord {
  FileOffset where{};
  int number = 0;
  LaneType type = LaneType::none;
  bool reversed = false;
  bool two_way = false;
  bool opened = false;  ///< True for a `bidirectional` lane that has been made a driving lane.
  Profile width;
  Profile border;  ///< The t of the lane's outer edge. Used only if `width` is empty.
  std::vector<MarkRecord> marks;
  std::vector<SpeedRecord> speeds;
  std::vector<int> predecessors;
  std::vector<int> successors;
};

struct SectionRecord {
  double s = 0;
  std::vector<LaneRecord> left;  ///< Both sides are ordered from the centre outward.
  std::vector<LaneRecord> right;
  std::vector<MarkRecord> centre_marks;
};

struct RoadLink {
  FileOffset where{};
  bool to_junction = false;
  std::string id;
  std::optional<End> contact;
};

struct SignalRecord {
  FileOffset where{};
  Signal signal;                      ///< Its pose, road, controller and references are set later.
  std::optional<Pose> inertial_pose;  ///< From <positionInertial>, which overrides the signal's s and t.
  /// How many of the records after this one share its references: its second meaning, and its board's signs.
  std::size_t carried = 0;
  /// True if the id is that of an object or of a board's sign, which gives way to a <signal> of the same id.
  bool has_foreign_id = false;
  bool unknown_if_controlled = false;  ///< True for a sign that may be a light if it has a controller.
};

struct ReferenceRecord {
  FileOffset where{};
  std::string signal;
  SignalPlacement placement;
};

/// An outline's corner: road coordinates (s, t, dz) if `on_road`, and else the object's local (u, v, z).
struct Corner {
  bool on_road = false;
  Vec3 at;
  double height = 0;
  double radius = 0;  ///< Half the thickness of a skeleton's line here.
};

/// An object's <outline>, or a line of its <skeleton>.
struct OutlineRecord {
  std::vector<Corner> corners;
  bool closed = true;
};

/// What is solid at road level in a tall object of which only the bounding volume is known.
enum class SolidPart {
  all,
  trunk,     ///< A tree: its middle.
  supports,  ///< A gantry, a bridge or a lamp: its ends.
};

/// An object's position and size, which may vary along a <repeat>.
struct ObjectMeasures {
  double s = 0;
  double t = 0;
  double z_offset = 0;
  double length = 0;
  double width = 0;
  double height = 0;
};

struct RepeatRecord {
  ObjectMeasures first;
  ObjectMeasures last;
  double spacing = 0;  ///< 0 for a continuous object, such as a barrier.
};

struct ObjectRecord {
  FileOffset where{};
  std::string id;
  std::string name;
  std::string type;
  bool crosswalk = false;
  ObjectMeasures measures;
  double heading = 0;  ///< Relative to the reference line, positive to the left.
  bool round = false;  ///< True if the bounding volume is a cylinder.
  bool tilted = false;
  bool solid_type = false;  ///< True if the type or the name is of something that a vehicle can hit.
  SolidPart solid_part = SolidPart::all;
  std::vector<OutlineRecord> outlines;
  std::vector<RepeatRecord> repeats;
};

struct RoadRecord {
  FileOffset where{};
  Road road;  ///< Its junction and lanes are set later.
  std::string junction;
  std::optional<RoadLink> predecessor;
  std::optional<RoadLink> successor;
  RoadShape shape;
  std::vector<SpeedRecord> speeds;
  std::vector<SectionRecord> sections;
  std::vector<SignalRecord> signals;
  std::vector<ReferenceRecord> references;
  std::vector<ObjectRecord> objects;

  const std::optional<RoadLink>& link(End end) const { return end == End::start ? predecessor : successor; }
  /// True if the lane's traffic moves toward larger s; for a two-way lane, that of its first direction.
  bool runs_with_s(const LaneRecord& lane) const {
    return ((lane.number < 0) != road.left_hand_traffic) != lane.reversed;
  }
};

struct ConnectionRecord {
  FileOffset where{};
  std::string incoming;
  std::string onward;  ///< The connecting road, or a direct junction's linked road.
  std::optional<End> contact;
  std::vector<std::pair<int, int>> lanes;
  std::string id;
};

struct PriorityRecord {
  FileOffset where{};
  std::string high;
  std::string low;
};

/// A <roadSection> of a junction of the type `crossing`.
struct CrossingRecord {
  FileOffset where{};
  std::string road;
  double s_start = 0;
  double s_end = 0;
};

struct JunctionRecord {
  FileOffset where{};
  std::string id;
  std::vector<ConnectionRecord> connections;
  std::vector<PriorityRecord> priorities;
  std::vector<CrossingRecord> crossing;
  /// Each controller's id and sequence number.
  std::vector<std::pair<std::string, std::optional<int>>> controllers;
};

struct ControllerRecord {
  FileOffset where{};
  std::string id;
  int sequence = 0;
  std::vector<std::string> signals;
};

struct MapRecords {
  std::string geo_reference;
  std::vector<RoadRecord> roads;
  std::vector<JunctionRecord> junctions;
  std::vector<ControllerRecord> controllers;

  const LaneRecord& of(const Lane& lane) const {
    const SectionRecord& section = roads[index_of(lane.road)].sections[lane.section];
    return *std::ranges::find(lane.number > 0 ? section.left : section.right, lane.number,
                              &LaneRecord::number);
  }
};

}  // namespace roadtest
