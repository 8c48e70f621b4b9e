#pragma once

#include <optional>
#include <string>
#include <vector>

#include "plan_view.hpp"
#include "records.hpp"
#include "roadtest/map/signal.hpp"

/// A map that is being drawn, in CARLA's frame. It holds for either traffic rule: a lane is named by its
/// direction and its place from the centre, and only the writer gives it a side.
namespace roadtest {

struct Bend {
  double length = 0;
  double curvature = 0;
};

struct DraftLane {
  LaneType type = LaneType::driving;
  Cubic width;
  MarkType outer_mark = MarkType::none;
  int continues_as = 0;  ///< Its place in the next section, from 1; 0 if it ends.
};

struct DraftSection {
  double s = 0;
  std::vector<DraftLane> forward;  ///< Each side runs outward.
  std::vector<DraftLane> backward;
  MarkType centre_mark = MarkType::none;
};

/// One lane at one end of a road.
struct LaneEnd {
  int road = 0;
  End end = End::start;
  bool forward = true;
  int place = 1;
};

struct DraftSignal {
  int id = 0;
  SignalKind kind = SignalKind::light;
  double s = 0;
  bool forward = true;  ///< Which lanes it governs.
  double speed_limit = 0;
};

struct DraftRoad {
  int id = 0;
  std::string name;
  Vec2 start;
  double heading = 0;
  std::vector<Bend> bends;
  Profile elevation;
  std::optional<double> speed_limit;
  std::vector<DraftSection> sections;
  std::vector<DraftSignal> signals;
  std::vector<double> crosswalks;  ///< The s of each one's middle.
  int start_junction = 0;          ///< 0 for none.
  int end_junction = 0;

  double length() const;
  /// Each bend in its place.
  std::vector<Geometry> plan_view() const;
};

/// A way through a junction: a road whose one lane is centred on its reference line.
struct Connector {
  DraftRoad road;
  LaneEnd from;
  LaneEnd to;
};

struct DraftJunction {
  int id = 0;
  std::vector<Connector> connectors;
};

/// Lights that switch together.
struct DraftController {
  int id = 0;
  std::vector<int> lights;
  int junction = 0;
};

struct Draft {
  std::string name;
  bool left_hand_traffic = false;
  std::vector<DraftRoad> roads;
  std::vector<DraftJunction> junctions;
  std::vector<DraftController> controllers;
};

/// Along the road.
inline constexpr double crosswalk_width = 3;

std::string to_opendrive(const Draft& draft);

}  // namespace roadtest
