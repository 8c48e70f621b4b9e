#include <cmath>

#include <gtest/gtest.h>

#include "roadtest/base/random.hpp"
#include "roadtest/geometry/angle.hpp"
#include "roadtest/geometry/units.hpp"
#include "roadtest/map/generators.hpp"
#include "small_maps.hpp"

namespace roadtest::test {
namespace {

const std::vector<std::string> shapes{
    "<line/>",
    R"(<arc curvature="0.02"/>)",
    R"(<spiral curvStart="-0.03" curvEnd="0.02"/>)",
    R"(<poly3 a="0" b="0" c="0.01" d="-0.00008"/>)",
    R"(<paramPoly3 aU="0" bU="70" cU="40" dU="-20" aV="0" bV="0" cV="50" dV="-15" pRange="normalized"/>)",
    R"(<paramPoly3 aU="0" bU="1" cU="0" dU="-0.00001" aV="0" bV="0" cV="-0.004" dV="0" pRange="arcLength"/>)"};

/// Two lanes on each side, whose widths, offset and height all vary.
Map winding_road(const std::string& shape, const std::string& rule) {
  const std::string widening = R"(<width a="3" b="0.03" c="-0.0002"/>)";
  const std::string narrowing =
      R"(<width a="4" b="-0.02"/><width sOffset="50" a="3" c="0.001" d="-0.00001"/>)";
  return map_of(
      {.attributes = R"(id="1" length="100" rule=")" + rule + "\"",
       .start = R"(x="5" y="-7" hdg="2.5" length="100")",
       .shape = shape,
       .lanes = R"(<laneOffset s="0" a="1" b="-0.05" c="0.0003"/>)" +
                section_xml(lane_xml(2, narrowing) + lane_xml(1, widening),
                            lane_xml(-1, narrowing) + lane_xml(-2, widening)),
       .more = R"(<elevationProfile><elevation s="0" a="2" b="0.1" c="-0.001"/></elevationProfile>)"});
}

TEST(LanePose, TangentsMatchFiniteDifferencesForEveryGeometrySideAndRule) {
  for (const std::string& shape : shapes) {
    for (const std::string rule : {"RHT", "LHT"}) {
      const Map map = winding_road(shape, rule);
      for (const int lane : {-2, -1, 1, 2}) {
        const double step = (lane < 0) == (rule == "RHT") ? 1e-4 : -1e-4;
        for (const double s : {0.3, 17.1, 49.9, 50.1, 77.7, 99.6}) {
          SCOPED_TRACE(testing::Message() << shape << rule << " lane " << lane << " s " << s);
          const auto pose_at = [&](double at) { return map.pose(map.waypoint("1", lane, at)); };
          const Vec3 travel = pose_at(s + step).position - pose_at(s - step).position;
          EXPECT_NEAR(wrapped(pose_at(s).yaw - std::atan2(travel.y, travel.x)), 0, 1e-7);
          EXPECT_NEAR(pose_at(s).pitch, -std::atan2(travel.z, length(travel.xy())), 1e-7);
        }
      }
    }
  }
}

TEST(LanePose, ShiftingLeftOneMetrePerMetreHeads45DegreesLeft) {
  const Map map = map_of({.lanes = R"(<laneOffset s="0" a="0" b="1"/>)" + section_xml("", lane_xml(-1))});
  EXPECT_NEAR(to_degrees(map.pose(map.waypoint("1", -1, 10)).yaw), -45, 1e-12);
  EXPECT_EQ(map.centre_lane_pose(RoadId{0}, 10).position, (Vec3{10, -10, 0}));
}

TEST(LanePose, ASpiralEndsWhereTheFresnelIntegralsSay) {
  const Map map = map_of({.shape = R"(<spiral curvStart="0" curvEnd="0.031415926535897934"/>)"});
  const Pose end = map.centre_lane_pose(RoadId{0}, 100);
  EXPECT_LT(distance(end.position, {77.98934003768228, -43.82591473903548, 0}), 1e-9);
  EXPECT_NEAR(end.yaw, -pi / 2, 1e-12);
}

TEST(LanePose, SIsTheLengthAlongAPolynomial) {
  const Map map = map_of({.shape = R"(<poly3 a="0" b="0" c="0.02" d="0"/>)"});
  for (const double s : {13.0, 60.5, 100.0}) {
    const double slope = 0.04 * map.centre_lane_pose(RoadId{0}, s).position.x;
    EXPECT_NEAR((slope * std::hypot(1, slope) + std::asinh(slope)) / 0.08, s, 1e-5);
  }
}

TEST(LanePose, AtARecordsStartTheNewRecordHoldsButALaneKeepsItsOwn) {
  const std::string kinked = R"(<width a="4"/><width sOffset="20" a="4" b="2"/><width sOffset="21" a="6"/>)";
  const Map map =
      map_of({.lanes = R"(<laneOffset s="50" a="10"/>)" + section_xml(lane_xml(1), lane_xml(-1, kinked)) +
                       section_xml("", lane_xml(-1), "50")});
  EXPECT_NEAR(map.pose(map.waypoint("1", -1, 20)).yaw, pi / 4, 1e-12);
  EXPECT_EQ(map.pose(map.waypoint("1", -1, 21)).yaw, 0);
  EXPECT_EQ(map.pose(map.waypoint("1", -1, 50)).position.y, -8.25);
  EXPECT_EQ(map.pose(map.waypoint("1", 1, 50)).position.y, -1.75);
}

TEST(LanePose, ACentreThatStandsStillKeepsTheReferenceYawAndOnePastThePivotTurnsRound) {
  const std::string four = R"(<width a="4"/>)";
  RoadXml road{.shape = R"(<arc curvature="-0.5"/>)",
               .lanes = section_xml("", lane_xml(-1, four) + lane_xml(-2, four))};
  const Map flat = map_of(road);
  EXPECT_NEAR(flat.pose(flat.waypoint("1", -1, 1)).yaw, 0.5, 1e-12);
  EXPECT_EQ(flat.pose(flat.waypoint("1", -1, 1)).pitch, 0);
  EXPECT_NEAR(flat.pose(flat.waypoint("1", -2, 1)).yaw, 0.5 - pi, 1e-12);

  road.more = R"(<elevationProfile><elevation s="0" a="0" b="1e-200"/></elevationProfile>)";
  const Map rising = map_of(road);
  EXPECT_NEAR(rising.pose(rising.waypoint("1", -1, 1)).pitch, -pi / 2, 1e-12);
}

TEST(LanePose, PastItsGeometryTheReferenceStandsStill) {
  const Map map = map_of({.start = R"(x="0" y="0" hdg="0" length="60")"});
  EXPECT_EQ(map.pose(map.waypoint("1", -1, 80)), (Pose{{60, 1.75, 0}}));
  EXPECT_EQ(map.warnings().front().message, "road 1: no geometry covers s from 60 to 100");
}

TEST(CentreLine, ChordsStayWithinACentimetreOfTheCurve) {
  for (const std::string& shape : shapes) {
    const Map map = winding_road(shape, "RHT");
    for (const LaneId lane : map.road(RoadId{0}).lanes) {
      const auto line = map.centre_line(lane);
      EXPECT_EQ(line.front().s, map.lane(lane).entry_s());
      EXPECT_EQ(line.back().s, map.lane(lane).exit_s());
      for (std::size_t i = 1; i < line.size(); ++i) {
        const Vec3 middle = map.pose({lane, (line[i - 1].s + line[i].s) / 2}).position;
        EXPECT_LT(distance(middle, lerp(line[i - 1].position, line[i].position, 0.5)), 0.01) << shape;
      }
    }
  }
}

TEST(CentreLine, OnACircleHasThatCirclesCurvatureAndLength) {
  const Map map = parse_opendrive(to_opendrive(StreetOptions{.length = 100, .radius = 50}));
  for (const auto& [lane, radius] : {std::pair{-1, 48.25}, {1, -51.75}}) {
    const auto line = map.centre_line(map.waypoint("1", lane, 0).lane);
    for (const CentrePoint& point : line) EXPECT_NEAR(point.curvature, 1 / radius, 1e-9);
    EXPECT_NEAR(line.back().distance, 2 * std::abs(radius), 0.01);
  }
}

TEST(Nearest, IsNoFurtherThanAnyOfManyPointsOnTheLanes) {
  Random random = Random::stream(1, "nearest");
  for (const std::string& shape : shapes) {
    const Map map = winding_road(shape, "LHT");
    std::vector<Vec3> centres;
    for (const LaneId lane : map.road(RoadId{0}).lanes) {
      for (int i = 0; i <= 500; ++i) centres.push_back(map.pose({lane, i / 5.0}).position);
    }
    for (int i = 0; i < 40; ++i) {
      const Vec3 point =
          centres[random.below(centres.size())] + Vec3{random.uniform(-1, 1), random.uniform(-1, 1), 0.2} * i;
      double least = infinity;
      for (const Vec3& centre : centres) least = std::min(least, distance(centre, point));
      const LanePosition found = map.nearest(point).value();
      EXPECT_EQ(found.centre, map.pose(found.waypoint).position);
      EXPECT_LE(distance(found.centre, point), least + 1e-5) << shape;
    }
  }
}

TEST(Nearest, GivesTheOffsetToTheRightAndHeedsTypes) {
  const Map map = parse_opendrive(to_opendrive(StreetOptions{}));
  const LanePosition found = map.nearest({40, -6, 0}).value();
  EXPECT_EQ(found.waypoint.lane, map.waypoint("1", 1, 40).lane);
  EXPECT_NEAR(found.offset, 4.25, 1e-12);
  EXPECT_NEAR(found.distance, 260, 1e-9);
  EXPECT_EQ(map.lane(map.nearest({40, 1, 0}, {LaneType::sidewalk})->waypoint.lane).number, -2);
  EXPECT_FALSE(map.nearest({40, 1, 0}, {LaneType::rail}));
  EXPECT_FALSE(map.nearest({std::nan(""), 1, 0}));
}

TEST(LaneUnder, EndsAtTheEdgesAndTheEndsAndThreeMetresUp) {
  const Map map = parse_opendrive(to_opendrive(StreetOptions{}));
  const auto number = [&](Vec3 point) {
    const auto found = map.lane_under(point);
    return found ? map.lane(found->waypoint.lane).number : 0;
  };
  EXPECT_EQ(number({50, 3.45, 0}), -1);
  EXPECT_EQ(number({50, 3.55, 2.9}), -2);
  EXPECT_EQ(number({50, 6.05, 0}), 0);
  EXPECT_EQ(number({50, 1, 3.1}), 0);
  EXPECT_EQ(number({-0.1, 1.75, 0}), 0);
  EXPECT_FALSE(map.lane_under({50, 4, 0}, roadway_lanes));
}

TEST(Follow, KeepsUpWithARandomDriveThroughTheTown) {
  const Map map = parse_opendrive(*builtin_map("town"));
  Random random = Random::stream(1, "drive");
  Waypoint at = map.spawn_points().front();
  LanePosition last = map.position(at);
  for (int step = 0; step < 20000; ++step) {
    const std::vector<Waypoint> ahead = map.next(at, 0.7);
    at = ahead[random.below(ahead.size())];
    const LanePosition truth = map.position(at);
    last = map.follow(last, truth.centre + with_z(right_of(truth.forward) * 0.1, 0), truth.forward);
    if (map.lane(at.lane).junction && truth.distance < 3) continue;  // The branches have not parted yet.
    ASSERT_LT(distance(last.centre, truth.centre), map.lane(at.lane).junction ? 0.3 : 0.01) << step;
    if (map.lane(at.lane).junction) continue;
    ASSERT_EQ(last.waypoint.lane, at.lane);
    ASSERT_NEAR(last.offset, 0.1, 0.001);
    ASSERT_NEAR(last.climb, truth.climb, 0.001);
  }
}

TEST(Follow, CrossesToNeighboursAndFindsAPointThatJumped) {
  const Map map = parse_opendrive(*builtin_map("town"));
  const LanePosition start = map.position(map.waypoint("1", -2, 50));
  EXPECT_EQ(map.follow(start, {64, -2, 0}, {1, 0}).waypoint.lane, map.waypoint("1", 1, 51).lane);
  EXPECT_NEAR(map.follow(start, {64, 9, 0}, {1, 0}).offset, 3.75, 1e-9);
  EXPECT_EQ(map.follow(start, {198, 60, 0}, {0, 1}).waypoint.lane, map.waypoint("4", -1, 47).lane);
}

}  // namespace
}  // namespace roadtest::test
