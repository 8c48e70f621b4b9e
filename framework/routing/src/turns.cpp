#include "turns.hpp"

#include <algorithm>
#include <cmath>

#include "roadtest/geometry/angle.hpp"
#include "roadtest/geometry/units.hpp"

namespace roadtest {
namespace {

constexpr double widest_straight = from_degrees(35);
/// A heading change above this is a U-turn, where the headings alone cannot tell left from right.
constexpr double narrowest_u_turn = from_degrees(175);

Vec2 chord_of(const Map& map, LaneId lane) {
  const std::span<const CentrePoint> centre = map.centre_line(lane);
  return normalized((centre.back().position - centre.front().position).xy());
}

/// Classifies the turn from the lane `before` through the junction lanes `first` to `last`.
RoadOption turn_option(const Map& map, const RouteGraph& graph, LaneId before, LaneId first, LaneId last) {
  const CentrePoint& entry = map.centre_line(first).front();
  const CentrePoint& exit = map.centre_line(last).back();
  const double deviation = std::abs(angle_between(entry.forward, exit.forward));
  if (deviation < widest_straight) return RoadOption::straight;
  if (deviation > narrowest_u_turn) {
    return cross(entry.forward, (exit.position - entry.position).xy()) > 0 ? RoadOption::right
                                                                           : RoadOption::left;
  }

  // As in CARLA, a junction's leftmost exit is a left turn and its rightmost a right turn, whatever their
  // headings.
  const double rightward = cross(entry.forward, exit.forward);
  bool leftmost = true;
  bool rightmost = true;
  for (const RouteLink& other : graph.lane(before).links) {
    if (other.to == first) continue;
    const double other_rightward = cross(entry.forward, chord_of(map, other.to));
    leftmost = leftmost && rightward < other_rightward;
    rightmost = rightmost && rightward > other_rightward;
  }
  if (leftmost != rightmost) return leftmost ? RoadOption::left : RoadOption::right;
  return rightward < 0 ? RoadOption::left : RoadOption::right;
}

}  // namespace

Turns decide_turns(const Map& map, const RouteGraph& graph, std::span<const RouteLeg> legs,
                   std::optional<RouteNodeId> unfinished_junction) {
  const auto in_junction = [&](std::size_t i) { return map.lane(legs[i].lane).junction.has_value(); };
  const auto piece = [&](std::size_t i) { return graph.lane(legs[i].lane).piece.value_or(RoutePiece{}); };

  Turns turns{.by_leg = std::vector(legs.size(), RoadOption::lane_follow),
              .unfinished_junction = unfinished_junction};
  if (legs.size() > 1 && unfinished_junction == piece(0).entry) turns.unfinished_junction.reset();
  for (std::size_t i = 1; i < legs.size(); ++i) {
    if (!in_junction(i)) {
      turns.unfinished_junction.reset();
    } else if (turns.unfinished_junction || in_junction(i - 1)) {
      turns.by_leg[i] = turns.by_leg[i - 1];
    } else {
      std::size_t last = i;
      while (last + 1 < legs.size() && in_junction(last + 1)) ++last;
      turns.by_leg[i] = turn_option(map, graph, legs[i - 1].lane, legs[i].lane, legs[last].lane);
      turns.by_junction.push_back(turns.by_leg[i]);
      turns.unfinished_junction = piece(last).exit;
    }
  }
  return turns;
}

}  // namespace roadtest
