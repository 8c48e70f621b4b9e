// CSV logs with missing rows, missing heights, or columns that contradict each other.

#include <cmath>

#include <fmt/core.h>

#include "reading.hpp"
#include "roadtest/geometry/units.hpp"

namespace roadtest::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class FaultyCsv : public Reading {
 protected:
  std::string warnings(const std::string& log) const {
    const auto reader = open(log);
    std::string all;
    for (const Diagnostic& warning : reader->warnings()) all += warning.message;
    return all;
  }

  /// Whether two cars at one place touch in the last Frame. The arguments are their z cells, a second apart.
  bool touches(const std::vector<std::string>& a, const std::vector<std::string>& b,
               double length = 4) const {
    std::string log = "time,actor,x,y,z,length,width\n";
    for (std::size_t i = 0; i < a.size(); ++i)
      log += fmt::format("{0},a,{1},0,{2},{4},2\n{0},b,{1},0,{3},4,2\n", i, 10 * i, a[i], b[i], length);
    const Frame last = read(log).back();
    return touch(last.body(ActorId{0}), last.body(ActorId{1}));
  }
};

TEST_F(FaultyCsv, HeightsOnlyTellLevelsApart) {
  EXPECT_TRUE(touches({"0"}, {"2.4"}));
  EXPECT_TRUE(touches({"3.5"}, {"0"}));
  EXPECT_TRUE(touches({"0"}, {"4.4"}));
  EXPECT_TRUE(touches({"3.9"}, {"0"}, 12));
  EXPECT_TRUE(touches({"12"}, {"NaN"}));
  EXPECT_TRUE(touches({"250"}, {"0"}));
  EXPECT_TRUE(touches({"1", "2", "3", "4", "5", "6"}, {"1", "", "", "", "", ""}));
  EXPECT_FALSE(touches({"0"}, {"5"}));
  EXPECT_FALSE(touches({"5"}, {"0"}, 12));
  EXPECT_FALSE(touches({"0", "0", "0", "0"}, {"6", "", "6", "nan"}));
}

TEST_F(FaultyCsv, HeightsThatNoBridgeExplainsHaveTwoDatums) {
  EXPECT_TRUE(touches({"412", "413"}, {"0.9", "0.9"}));
  EXPECT_TRUE(touches({"-31", "-31"}, {"2", "2"}));
  EXPECT_FALSE(touches({"412", "412"}, {"427", "427"}));
  EXPECT_TRUE(touches({"1"}, {"-500"}));

  // Two that share a datum keep their levels, and the third may be on either.
  const std::string log = "time,actor,x,y,z,length,width\n0,a,0,0,1,4,2\n0,b,0,0,8,4,2\n0,c,0,0,412,4,2\n";
  const Frame frame = read(log).back();
  EXPECT_FALSE(touch(frame.body(ActorId{0}), frame.body(ActorId{1})));
  EXPECT_TRUE(touch(frame.body(ActorId{0}), frame.body(ActorId{2})));
  EXPECT_TRUE(touch(frame.body(ActorId{1}), frame.body(ActorId{2})));
  EXPECT_THAT(warnings(log), AllOf(HasSubstr("\"c\" has z from 412.0"), HasSubstr("another datum")));
}

TEST_F(FaultyCsv, AGapIsFilledAtAnySpeedThatTheRowsBearOut) {
  const auto log = [](int speed) {
    return fmt::format("time,actor,x,y,speed\n0,a,0,0,{0}\n0,b,0,9,0\n1,b,0,9,0\n2,a,320,0,{0}\n", speed);
  };
  const ActorState fast = read(log(160))[1].actors[0];
  EXPECT_TRUE(fast.present);
  EXPECT_NEAR(fast.pose.position.x, 160, 1e-9);
  EXPECT_FALSE(read(log(10))[1].actors[0].present);
}

TEST_F(FaultyCsv, AMissingHeightIsInterpolated) {
  const std::vector<Frame> frames = read("time,actor,x,y,z\n0,a,0,0,\n1,a,9,0,7\n2,a,18,0,\n4,a,36,0,10\n");
  EXPECT_EQ(frames[0].actors[0].pose.position.z, 7);
  EXPECT_NEAR(frames[2].actors[0].pose.position.z, 8, 1e-12);
}

TEST_F(FaultyCsv, AShortGapIsFilledAndALongOneReported) {
  const auto log = [](int end, int x) {
    return fmt::format("time,actor,x,y\n0,a,0,0\n0,b,0,9\n1,b,0,9\n{0},a,{1},0\n{0},b,0,9\n", end, x);
  };
  EXPECT_EQ(read(log(4, 40))[1].actors[0].pose.position, (Vec3{10, 0, 0}));
  EXPECT_TRUE(read(log(60, 0))[1].actors[0].present);
  EXPECT_FALSE(read(log(60, 40))[1].actors[0].present);
  EXPECT_THAT(warnings(log(60, 40)), AllOf(HasSubstr("\"a\" has no row between 0 s and 60 s"),
                                           HasSubstr("a collision in that time")));
}

TEST_F(FaultyCsv, AnActorWithoutYawFacesTheWayItWillGo) {
  EXPECT_NEAR(read("time,actor,x,y\n0,a,0,0\n1,a,0,0\n2,a,0,0\n3,a,0,5\n")[1].actors[0].pose.yaw, pi / 2,
              1e-12);
}

TEST_F(FaultyCsv, AnActorKeepsOneRole) {
  EXPECT_THAT(refusal("time,actor,role,x,y\n0,a,npc,0,0\n1,a,hero,1,0\n"),
              AllOf(HasSubstr(":3:"), HasSubstr("one role")));
}

TEST_F(FaultyCsv, WarnsOfANameInTwoSpellings) {
  EXPECT_THAT(warnings("time,actor,x,y\n0,Ego.,0,0\n1,ego,0,0\n"),
              HasSubstr(R"("ego" is read as another actor than "Ego.")"));
}

/// The factors by which a log's columns differ from the right ones.
struct ColumnScales {
  double time = 1;
  double y = 1;
  double yaw = 1;
  double speed = 1;
};

/// A car that drives half a circle of radius 30 m at 10 m/s.
std::string half_circle(ColumnScales scale, const char* speed_column = "speed") {
  std::string log = fmt::format("time,actor,x,y,yaw,{}\n", speed_column);
  for (int i = 0; i < 90; ++i) {
    const double angle = i / 30.0;
    log += fmt::format("{},ego,{},{},{},{}\n", 0.1 * i * scale.time, 30 * std::sin(angle),
                       -30 * std::cos(angle) * scale.y, to_degrees(angle) * scale.yaw, 10 * scale.speed);
  }
  return log;
}

TEST_F(FaultyCsv, WarnsOfColumnsThatContradictThePositions) {
  EXPECT_EQ(warnings(half_circle({})), "");
  EXPECT_EQ(warnings(half_circle({}, "note")), "");
  EXPECT_THAT(warnings(half_circle({.time = 1000})), HasSubstr("milliseconds"));
  EXPECT_THAT(warnings(half_circle({.time = 1000}, "note")), HasSubstr("milliseconds"));
  EXPECT_THAT(warnings(half_circle({.speed = 3.6})), HasSubstr("km/h"));
  EXPECT_THAT(warnings(half_circle({.speed = 0.1})), HasSubstr("speeds that do not fit"));
  EXPECT_THAT(warnings(half_circle({.yaw = pi / 180})), HasSubstr("radians"));
  EXPECT_THAT(warnings(half_circle({.y = -1})), HasSubstr("mirrored"));
  EXPECT_THAT(warnings(half_circle({.yaw = 0})), HasSubstr("does not point along its path"));
}

TEST_F(FaultyCsv, ReversingIsNoContradiction) {
  EXPECT_EQ(warnings("time,actor,x,y,yaw,speed\n0,a,0,0,90,3\n1,a,0,-3,90,3\n2,a,0,-6,90,3\n3,a,0,-9,90,3\n"),
            "");
}

}  // namespace
}  // namespace roadtest::test
