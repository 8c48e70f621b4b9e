#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "roadtest/base/diagnostic.hpp"
#include "roadtest/base/id.hpp"
#include "roadtest/map/lane.hpp"
#include "roadtest/map/signal.hpp"

namespace roadtest {

/// A point of a lane's centre line. The chords between neighbours stay within 1 cm of the curve.
struct CentrePoint {
  Vec3 position;
  Vec2 forward;  ///< The direction of travel, a unit vector.
  double s = 0;
  double distance = 0;   ///< Metres along the centre from the lane's entry.
  double curvature = 0;  ///< In 1/m, positive in a right turn; the mean from here to the next point.
  double width = 0;
  double climb = 0;  ///< Rise over horizontal travel.
};

/// Where a point lies against a lane.
struct LanePosition {
  Waypoint waypoint;    ///< The nearest point of the lane's centre.
  Vec3 centre;          ///< That point.
  Vec2 forward;         ///< The direction of travel there, a unit vector.
  double climb = 0;     ///< Rise over horizontal travel, in that direction.
  double offset = 0;    ///< Metres to the right of the centre.
  double distance = 0;  ///< Metres along the centre from the lane's entry.
  double width = 0;
  std::uint32_t chord = 0;  ///< The index of the CentrePoint at or before it.
};

/// A lane's two edges at one s, as its traffic sees them.
struct LaneEdges {
  Vec3 left;
  Vec3 right;
};

/// A driving lane's entry and its successor's, or a dead end's entry and its own exit.
struct TopologyPair {
  Waypoint from;
  Waypoint to;
};

struct MapData;

/// An OpenDRIVE map in CARLA's frame. It never changes, so any number of threads may share it, and a copy is
/// cheap. opendrive.hpp makes one.
class Map {
 public:
  explicit Map(std::shared_ptr<const MapData> data);

  /// The file's name, without its folder and extension.
  const std::string& name() const;
  /// The header's projection, or nothing.
  const std::string& geo_reference() const;
  /// What the reader let pass, such as a link to a road that is not in the file.
  std::span<const Diagnostic> warnings() const;

  std::span<const Road> roads() const { return roads_; }
  std::span<const Lane> lanes() const { return lanes_; }
  std::span<const Junction> junctions() const;
  std::span<const Signal> signals() const { return signals_; }
  std::span<const Controller> controllers() const;
  std::span<const Crosswalk> crosswalks() const;
  /// Those that have a height. Paint is left out.
  std::span<const MapObject> objects() const;
  std::span<const SignalLine> signal_lines() const;
  /// Those on one lane, in the order that its traffic meets them.
  std::span<const SignalLine> signal_lines(LaneId lane) const { return lines_by_lane_[index_of(lane)]; }

  const Road& road(RoadId id) const { return roads()[index_of(id)]; }
  const Lane& lane(LaneId id) const { return lanes()[index_of(id)]; }
  const Signal& signal(SignalId id) const { return signals()[index_of(id)]; }

  std::optional<RoadId> find_road(std::string_view id) const;
  /// Every signal that the file gives this id.
  std::vector<SignalId> find_signals(std::string_view id) const;
  /// Throws InputError, saying what the map has instead, when there is no such road, lane or s.
  Waypoint waypoint(std::string_view road, int lane, double s) const;

  /// On the lane's centre, facing along its true tangent in the direction of travel.
  Pose pose(Waypoint at) const;
  /// On the road's lane 0, which is the reference line moved by the lane offset, facing toward larger s.
  Pose centre_lane_pose(RoadId road, double s) const;
  /// The waypoint with its centre, direction and width, to start `follow` from.
  LanePosition position(Waypoint at) const;
  double width(Waypoint at) const;
  LaneEdges edges(Waypoint at) const;
  RoadMark mark(Waypoint at, Side side) const;
  /// Each s inside the lane where that side's mark may change, in ascending order.
  std::vector<double> mark_starts(LaneId lane, Side side) const;
  /// The lane's or else the road's speed record, in m/s.
  std::optional<double> speed_record(Waypoint at) const;
  /// From the lane's entry to its exit; at least two points.
  std::span<const CentrePoint> centre_line(LaneId lane) const { return centre_lines_[index_of(lane)]; }

  /// Every waypoint that lies `distance` of s ahead, or behind.
  std::vector<Waypoint> next(Waypoint from, double distance) const;
  std::vector<Waypoint> previous(Waypoint from, double distance) const;
  /// Replaces the contents of `found`, and allocates nothing once that has room.
  void next(Waypoint from, double distance, std::vector<Waypoint>& found) const;
  /// At the same s on the neighbouring lane, whatever its type and direction.
  std::optional<Waypoint> beside(Waypoint at, Side side) const;
  /// The same, but only for a driving lane of the same direction, over a mark that permits the change.
  std::optional<Waypoint> lane_change(Waypoint at, Side side) const;

  /// The true nearest point, in three dimensions, of any centre of a lane of these types.
  std::optional<LanePosition> nearest(Vec3 point, LaneTypes types = driving_lanes) const;
  /// A lane of these types whose surface lies under the point, within 3 m of height. Where lanes overlap,
  /// the one whose centre is nearest. Allocates nothing.
  std::optional<LanePosition> lane_under(Vec3 point, LaneTypes types = LaneTypes::all()) const;
  /// Where a point that was at `last` a moment ago lies now. It walks along the chords, over links and to
  /// neighbours of these types, and searches only once the point has left them; at a fork it takes the lane
  /// that suits the point and `heading` best. Good to 1 cm, and allocates nothing.
  LanePosition follow(const LanePosition& last, Vec3 point, Vec2 heading,
                      LaneTypes types = driving_lanes) const;

  std::vector<TopologyPair> topology() const;
  /// Lane entries where a car fits, in a fixed order.
  std::span<const Waypoint> spawn_points() const;

 private:
  std::shared_ptr<const MapData> data_;
  /// Views of `data_`, so that what every tick asks for is inline.
  std::span<const Road> roads_;
  std::span<const Lane> lanes_;
  std::span<const Signal> signals_;
  std::span<const std::vector<CentrePoint>> centre_lines_;
  std::span<const std::span<const SignalLine>> lines_by_lane_;
};

}  // namespace roadtest
