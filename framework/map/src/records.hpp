#pragma once

#include <optional>
#include <string>
#include <vector>

#include "road_shape.hpp"
#include "roadtest/map/signal.hpp"
#include "source.hpp"

/// What a file says, each element checked on its own. Ids are still text, and every s counts from the road's
/// start.
namespace roadtest {

/// Of a road or a lane, by s.
enum class End { start, end };

struct LaneRecord {
  FileOffset where{};
  int number = 0;
  LaneType type = LaneType::none;
  bool reversed = false;
  Profile width;
  Profile border;  ///< OpenDRIVE's t of its outer edge. Only for a lane with no width.
  std::vector<MarkRecord> marks;
  std::vector<SpeedRecord> speeds;
  std::vector<int> predecessors;
  std::vector<int> successors;
};

struct SectionRecord {
  double s = 0;
  std::vector<LaneRecord> left;  ///< Each side runs outward.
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
  Signal signal;                  ///< Without its pose, its road and its links.
  std::optional<Pose> stands_at;  ///< Where the file gives a place apart from the signal's s and t.
  bool governs_its_side = false;  ///< For a sign whose orientation cannot be trusted.
};

struct ReferenceRecord {
  FileOffset where{};
  std::string signal;
  SignalPlacement placement;
};

/// A corner is (s, t, dz) on the road, or (u, v, z) from its object.
struct Corner {
  bool on_road = false;
  Vec3 at;
  double height = 0;
};

/// What may change along a repeated object.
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
  double spacing = 0;  ///< 0 for one unbroken object, such as a barrier.
};

struct ObjectRecord {
  FileOffset where{};
  std::string id;
  std::string name;
  std::string type;
  bool crosswalk = false;
  ObjectMeasures measures;
  double heading = 0;  ///< To the left of the reference line's.
  std::vector<std::vector<Corner>> outlines;
  std::vector<RepeatRecord> repeats;
};

struct RoadRecord {
  FileOffset where{};
  Road road;  ///< Without its junction and its lanes.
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
};

struct ConnectionRecord {
  FileOffset where{};
  std::string incoming;
  std::string onward;  ///< The connecting road, or a direct junction's linked road.
  std::optional<End> contact;
  std::vector<std::pair<int, int>> lanes;
};

struct JunctionRecord {
  FileOffset where{};
  std::string id;
  std::vector<ConnectionRecord> connections;
  std::vector<std::pair<std::string, std::optional<int>>>
      controllers;  ///< With their places in its sequence.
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
};

}  // namespace roadtest
