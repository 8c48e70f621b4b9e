#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "roadtest/base/id.hpp"
#include "roadtest/model/route.hpp"

namespace roadtest {

/// An index into a RouteGraph's `nodes`. A negative id refers to its `loose_ends`.
enum class RouteNodeId : std::int32_t {};

/// An edge of CARLA's graph: either one lane from entry to exit, or a lane change between two lanes' entries.
struct RouteEdge {
  RouteNodeId to{};
  std::int64_t cost = 0;                        ///< The lane's sample count plus one; 0 for a lane change.
  RoadOption option = RoadOption::lane_follow;  ///< `lane_follow`, or a lane change left or right.
  LaneId lane{};                                ///< The lane on which the edge starts.
};

struct RouteNode {
  Vec3 position;                 ///< Rounded to whole metres; lane ends that round alike share a node.
  std::vector<RouteEdge> edges;  ///< At most one edge to each other node.
};

/// A lane's entry and exit nodes in CARLA's graph.
struct RoutePiece {
  RouteNodeId entry{};
  RouteNodeId exit{};
};

/// A link from a driving lane to one of its successors in the map.
struct RouteLink {
  LaneId to{};
  /// The edge cost of the lane that the link leaves, or 0 if both ends of that lane are the same node.
  std::int64_t cost = 0;
};

/// An interval of a lane, in metres of s from the lane's entry.
struct Stretch {
  double from = 0;
  double to = 0;
};

/// The minimum length of a lane change, in metres of s. A car with a turning radius of 5.3 m moves 3.5 m
/// sideways in that length.
inline constexpr double shortest_lane_change = 5;

/// No route changes into a lane where it is narrower than this, in metres.
inline constexpr double narrowest_lane_to_enter = 1;

/// The successor links and lane changes that lead out of one lane.
struct RouteLane {
  std::optional<RoutePiece> piece;
  std::vector<RouteLink> links;
  /// The intervals, in order, where a lane change to each side is allowed: outside junctions, over a
  /// crossable mark, into a wide enough driving lane of the same direction. Each is at least
  /// `shortest_lane_change` long.
  std::vector<Stretch> to_left;
  std::vector<Stretch> to_right;

  std::span<const Stretch> changes(Side side) const { return side == Side::left ? to_left : to_right; }
};

/// Two graphs of a map's roads, with the same costs. `nodes` is CARLA's graph, which merges lane ends that
/// round to the same metre and allows lane changes regardless of room or direction. `lanes` has only drivable
/// moves.
struct RouteGraph {
  double resolution = 2;  ///< Metres of s between samples.
  std::vector<RouteNode> nodes;
  std::vector<RouteNode> loose_ends;  ///< Dead ends, with ids -1, -2 and so on; no edge leaves one.
  std::vector<RouteLane> lanes;       ///< By LaneId.

  const RouteNode& node(RouteNodeId id) const {
    const auto number = static_cast<std::int32_t>(id);
    return number < 0 ? loose_ends[-1 - number] : nodes[number];
  }
  const RouteLane& lane(LaneId id) const { return lanes[index_of(id)]; }
};

}  // namespace roadtest
