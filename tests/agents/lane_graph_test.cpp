#include "roadtest/agents/lane_graph.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <stdexcept>

#include "agents/course.hpp"

namespace roadtest::test {
namespace {

// y points south, so a car that heads east and turns left then heads north.
constexpr Vec2 east{1, 0};
constexpr Vec2 west{-1, 0};
constexpr Vec2 south{0, 1};
constexpr Vec2 north{0, -1};

/// The one four-way junction of a grid of two by two blocks.
class FourWayJunction {
 public:
  explicit FourWayJunction(const GridOptions& options) : map_(generated(options)), graph_(map_) {}

  /// The chain through the junction for a car that enters and leaves with these headings.
  const LaneChain& turn(Vec2 entry, Vec2 exit) const {
    for (const LaneChain& chain : graph_.chains()) {
      const Vec2 middle = chain.point(chain.length / 2);
      const bool central = distance(Vec2{std::abs(middle.x), std::abs(middle.y)}, Vec2{100, 100}) < 20;
      if (chain.in_junction && central && dot(chain.chords.front().direction, entry) > 0.9 &&
          dot(chain.chords.back().direction, exit) > 0.9)
        return chain;
    }
    throw std::logic_error("the junction has no such turn");
  }

 private:
  Map map_;
  LaneGraph graph_;
};

/// The right of way of one chain against another; nothing if they do not conflict.
std::optional<RightOfWay> right_of_way(const LaneChain& chain, const LaneChain& other) {
  const auto conflict = std::ranges::find(chain.conflicts, &other, &LaneConflict::other);
  return conflict == chain.conflicts.end() ? std::nullopt : std::optional(conflict->right_of_way);
}

TEST(LaneGraph, ALeftTurnYieldsToOncomingTrafficThatGoesStraight) {
  const FourWayJunction junction({.control = JunctionControl::none});
  const LaneChain& oncoming = junction.turn(west, west);
  EXPECT_EQ(right_of_way(junction.turn(east, north), oncoming), RightOfWay::yields);
  EXPECT_EQ(right_of_way(oncoming, junction.turn(east, north)), RightOfWay::has_priority);
  EXPECT_EQ(right_of_way(junction.turn(east, east), oncoming), std::nullopt);
}

TEST(LaneGraph, OfTwoTurnsIntoOneLaneTheTurnAcrossTrafficYields) {
  for (const bool left_hand : {false, true}) {
    const FourWayJunction junction({.control = JunctionControl::none, .left_hand_traffic = left_hand});
    const LaneChain& left_turn = junction.turn(east, north);
    const LaneChain& right_turn = junction.turn(west, north);
    EXPECT_EQ(right_of_way(left_turn, right_turn), left_hand ? RightOfWay::has_priority : RightOfWay::yields);
  }
}

TEST(LaneGraph, CrossingRoadsOfEqualRankConflictAroundTheirCrossingPoint) {
  const FourWayJunction junction({.control = JunctionControl::none});
  const LaneChain& eastbound = junction.turn(east, east);
  const LaneChain& southbound = junction.turn(south, south);
  ASSERT_EQ(right_of_way(eastbound, southbound), RightOfWay::equal);

  // The southbound lane is half a lane's width before the junction's middle. Conflicts are sampled every
  // metre.
  const LaneConflict& conflict = *std::ranges::find(eastbound.conflicts, &southbound, &LaneConflict::other);
  EXPECT_NEAR(conflict.here.middle(), eastbound.length / 2 - 1.75, 0.5);
  EXPECT_NEAR(conflict.there.middle(), southbound.length / 2 + 1.75, 0.5);
  ASSERT_EQ(eastbound.conflict_zones.size(), 1);
  EXPECT_EQ(eastbound.conflict_zones[0].length(), eastbound.length);
}

TEST(LaneGraph, TurnsFromOneApproachAreForksAndNotConflicts) {
  const FourWayJunction junction({.control = JunctionControl::none});
  const LaneChain& straight = junction.turn(east, east);
  ASSERT_EQ(straight.predecessors.size(), 1);
  EXPECT_EQ(straight.predecessors[0]->successors.size(), 3);
  for (const Vec2 exit : {north, south}) {
    EXPECT_EQ(std::ranges::count(straight.forks, &junction.turn(east, exit), &LaneFork::other), 1);
    EXPECT_EQ(right_of_way(straight, junction.turn(east, exit)), std::nullopt);
  }
}

TEST(LaneGraph, AHighwayHasOneChainForEachLaneWithLaneChangesToItsNeighbours) {
  const Map map = generated(HighwayOptions{.length = 1000, .lanes = 3});
  const LaneGraph graph(map);
  EXPECT_EQ(graph.chains().size(), 3);
  const auto place = [&](int lane) { return graph.locate(map.waypoint("1", lane, 400)); };
  const LaneChain& middle = *place(-2).chain;
  EXPECT_NEAR(place(-2).at, 400, 1e-9);
  EXPECT_NEAR(middle.length, 1000, 1e-9);
  EXPECT_TRUE(middle.conflicts.empty());
  EXPECT_FALSE(middle.endless);
  ASSERT_EQ(middle.lane_change_zones.size(), 2);
  for (const LaneChangeZone& zone : middle.lane_change_zones) {
    EXPECT_EQ(zone.to, place(zone.side == Side::left ? -1 : -3).chain);
    EXPECT_NEAR(zone.span.length(), 1000, 1e-9);
  }
  EXPECT_FALSE(graph.beside(place(-3), Side::right)) << "the hard shoulder is not a driving lane";
}

}  // namespace
}  // namespace roadtest::test
