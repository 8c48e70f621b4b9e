// Random drives over the edges and the marks of straight and bent roads.

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "random_drives.hpp"
#include "roadtest/map/opendrive.hpp"
#include "roadtest/oracles/lane_keeping.hpp"
#include "support/routing_town.hpp"

namespace roadtest::test {
namespace {

/// A road of 1 km with a 3.5 m lane each way, whose centre line is solid from s = 500 on. It is driven in one
/// direction.
struct MarkedRoad {
  MarkedRoad(Random& random, double bend) : way(random), curvature(bend), town(map()) {}

  Map map() const {
    const auto lane = [](int id) {
      return fmt::format(
          R"(<lane id="{}" type="driving"><width sOffset="0" a="3.5" b="0" c="0" d="0"/></lane>)", id);
    };
    return parse_opendrive(fmt::format(
        R"(<OpenDRIVE><header revMajor="1" revMinor="6"/><road id="1" length="1000" junction="-1" rule="{}">
             <planView><geometry s="0" x="0" y="0" hdg="0" length="1000">{}</geometry></planView>
             <lanes><laneSection s="0"><left>{}</left><center><lane id="0" type="none">
               <roadMark sOffset="0" type="broken"/><roadMark sOffset="500" type="solid"/></lane></center>
               <right>{}</right></laneSection></lanes></road></OpenDRIVE>)",
        way.left_hand_traffic ? "LHT" : "RHT",
        curvature == 0 ? "<line/>" : fmt::format(R"(<arc curvature="{}"/>)", -curvature), lane(1), lane(-1)));
  }

  /// Puts the ego at `s`, with its centre `outward` metres from the centre line toward its own kerb.
  void place(FrameBuilder& run, double s, double outward, double speed) const {
    const double yaw = curvature * s;
    const Vec2 centre = curvature == 0 ? Vec2{s, 0} : Vec2{std::sin(yaw), 1 - std::cos(yaw)} / curvature;
    const double to_the_right = way.with_s == way.left_hand_traffic ? -outward : outward;
    run.place(ego, with_z(centre + right_of(direction(yaw)) * to_the_right, 0),
              to_degrees(yaw) + way.yaw_degrees());
    run.set_velocity(ego, run.state(ego).forward * speed);
  }

  /// A drive along the lane's centre from `s`, which after a while moves to `outward` and back.
  FrameBuilder swerve(Random& random, double s, double outward) const {
    const double speed = toss(random) ? random.uniform(5, 40) : random.uniform(125, 200);
    const double step = random.uniform(0.02, std::min(1.0, 20 / speed));
    const auto before = static_cast<int>(random.below(4));
    FrameBuilder run;
    run.advance(whole_number(random, 0, 10) * step, step);
    run.car("ego", {});
    place(run, s, 1.75, speed);
    // The sideways move takes four steps each way, as a long step that hid all of it would leave no evidence.
    for (int i = 1; i <= before + 8; ++i) {
      run.advance(step, step);
      const double share = std::max(0.0, 1 - std::abs(i - before - 4) / 4.0);
      place(run, s + (way.with_s ? i : -i) * speed * step, std::lerp(1.75, outward, share), speed);
    }
    return run;
  }

  Carriageway way;
  double curvature;
  RoutingTown town;
};

double random_curvature(Random& random) {
  return toss(random) ? 0 : random.uniform(0.002, 0.005) * (toss(random) ? 1 : -1);
}

TEST(RandomDrives, StaysOnRoadAndKeepsDirection) {
  for_many_seeds([](Random& random) {
    const MarkedRoad road(random, random_curvature(random));
    const bool toward_kerb = toss(random);
    // The car is 2 m wide, so the share beyond an edge is half of the metres by which its side is over it.
    const double share = toss(random) ? random.uniform(0.02, 0.25) : random.uniform(0.35, 0.9);
    const FrameBuilder run =
        road.swerve(random, random.uniform(300, 700), toward_kerb ? 2.5 + 2 * share : 1 - 2 * share);
    const Verdict on_road = run.judge(StaysOnRoad{"ego"}, road.town);
    const Verdict direction = run.judge(KeepsDirection{"ego"}, road.town);
    const Verdict& at_stake = toward_kerb ? on_road : direction;
    EXPECT_EQ(at_stake.passed, share < 0.3) << at_stake.message;
    EXPECT_NEAR(*at_stake.margin, 0.3 - share, 0.04) << at_stake.message;
    EXPECT_TRUE(passes(toward_kerb ? direction : on_road));
    return share < 0.3;
  });
}

TEST(RandomDrives, ABendIsNotCutBetweenTwoTicks) {
  for_many_seeds([](Random& random) {
    const MarkedRoad road(random, random.uniform(0.004, 0.006) * (toss(random) ? 1 : -1));
    const double from = random.uniform(300, 700);
    const double span = random.uniform(100, 140);
    const double to = from + (road.way.with_s ? span : -span);
    const double step = random.uniform(1, 1.5);
    FrameBuilder run;
    run.advance(whole_number(random, 0, 10) * step, step);
    run.car("ego", {});
    // A car that heads along the chord at both of its ends has left the road, by span² · curvature / 8 >= 5
    // m.
    const bool cuts = toss(random);
    const double chord_yaw = to_degrees(road.curvature * (from + to) / 2) + road.way.yaw_degrees();
    for (const double s : {from, to}) {
      if (s == to) run.advance(step, step);
      road.place(run, s, 1.75, span / step);
      if (cuts) run.place(ego, run.state(ego).pose.position, chord_yaw);
    }
    const Verdict on_road = run.judge(StaysOnRoad{"ego"}, road.town);
    const Verdict direction = run.judge(KeepsDirection{"ego"}, road.town);
    const bool inside_is_oncoming = (road.curvature > 0) == (road.way.with_s == road.way.left_hand_traffic);
    if (cuts) {
      EXPECT_TRUE(fails_at(inside_is_oncoming ? direction : on_road, run.frame().time, "between two ticks"));
    } else {
      EXPECT_TRUE(passes(on_road));
      EXPECT_TRUE(passes(direction));
    }
    return !cuts;
  });
}

TEST(RandomDrives, NoSolidLineCrossing) {
  for_many_seeds([](Random& random) {
    const MarkedRoad road(random, random_curvature(random));
    const bool is_solid = random.below(3) > 0;
    const double over = toss(random) ? random.uniform(-0.7, -0.05) : random.uniform(0.05, 2.5);
    // A drive covers at most 220 m.
    const double start = (is_solid ? 500 : 0) + random.uniform(230, 270);
    const Verdict verdict = road.swerve(random, start, 1 - over).judge(NoSolidLineCrossing{"ego"}, road.town);
    const bool lawful = !is_solid || over < 0;
    EXPECT_EQ(verdict.passed, lawful) << verdict.message;
    if (is_solid && lawful) {
      EXPECT_TRUE(passes(verdict, -over));
    }
    if (!is_solid) {
      EXPECT_FALSE(verdict.exercised) << verdict.message;
    }
    return lawful;
  });
}

}  // namespace
}  // namespace roadtest::test
