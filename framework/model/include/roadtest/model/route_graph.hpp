#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "roadtest/base/id.hpp"
#include "roadtest/model/route.hpp"

namespace roadtest {

/// An index into a graph's `nodes`; or negative, for a loose end.
enum class RouteNodeId : std::int32_t {};

/// A lane piece, or a lane change from the entry of one piece to the entry of another.
struct RouteEdge {
  RouteNodeId to{};
  std::int64_t cost = 0;                        ///< The piece's samples plus one; 0 for a change.
  RoadOption option = RoadOption::lane_follow;  ///< Or one of the two changes.
  LaneId lane{};                                ///< Where it starts.
};

struct RouteNode {
  Vec3 position;                 ///< In whole metres: all the ends of pieces that round to it are one node.
  std::vector<RouteEdge> edges;  ///< At most one to each other node.
};

/// The two nodes that a lane runs between.
struct RoutePiece {
  RouteNodeId entry{};
  RouteNodeId exit{};
};

/// A declared link from a driving lane to the next.
struct RouteLink {
  LaneId to{};
  /// Of the lane that it leaves. It is that piece's cost, or 0 for a piece that lies within one node.
  std::int64_t cost = 0;
};

/// A part of a lane, in s from its entry.
struct Stretch {
  double from = 0;
  double to = 0;
};

/// The least s that a lane change takes, in metres. A car that turns on a radius of 5.3 m covers 3.5 m
/// sideways in it.
inline constexpr double shortest_lane_change = 5;

/// No route changes into a lane where it is narrower than this, in metres.
inline constexpr double narrowest_lane_to_enter = 1;

/// Where a vehicle can go from one lane.
struct RouteLane {
  std::optional<RoutePiece> piece;
  std::vector<RouteLink> links;
  /// Where it may change to each neighbour, in order: outside junctions, over a mark that allows it, into a
  /// driving lane of the same direction that is wide enough. None is shorter than a change.
  std::vector<Stretch> to_left;
  std::vector<Stretch> to_right;

  std::span<const Stretch> changes(Side side) const { return side == Side::left ? to_left : to_right; }
};

/// Two views of a map's roads, with the same costs. `nodes` is CARLA's graph, which joins whatever rounds to
/// the same metre and changes lane without regard to room or direction. `lanes` is what can be driven.
struct RouteGraph {
  double resolution = 2;  ///< Metres of s between samples.
  std::vector<RouteNode> nodes;
  std::vector<RouteNode> loose_ends;  ///< Nodes -1, -2 and so on. No edge leaves them.
  std::vector<RouteLane> lanes;       ///< By LaneId.

  const RouteNode& node(RouteNodeId id) const {
    const auto number = static_cast<std::int32_t>(id);
    return number < 0 ? loose_ends[-1 - number] : nodes[number];
  }
  const RouteLane& lane(LaneId id) const { return lanes[index_of(id)]; }
};

}  // namespace roadtest
