#include "roadtest/oracles/collisions.hpp"

#include <algorithm>
#include <cmath>

#include "frame_builder.hpp"
#include "roadtest/base/random.hpp"
#include "roadtest/geometry/units.hpp"

namespace roadtest::test {
namespace {

TEST(NoCollision, SaysWhenWhereWhoAndHowFast) {
  FrameBuilder run;
  run.car("ego", {0, 0, 0});
  run.car("parked", {50.5, 0, 0});
  run.drive(ego, {10, 0}, 6);
  const Verdict verdict = run.judge(NoCollision{"ego"});
  EXPECT_TRUE(fails_at(verdict, 4.7, "ego collided with vehicle \"parked\" at 36.0 km/h"));
  EXPECT_EQ(verdict.moment->actor, "ego");
  EXPECT_NEAR(verdict.moment->position->x, 47, 1e-9);
  EXPECT_EQ(verdict.margin, 0);
  EXPECT_TRUE(fails_at(run.judge(NoCollision{"parked"}), 4.7, "parked collided with vehicle \"ego\""));
  EXPECT_TRUE(fails_at(run.judge(NoCollision{"all"}), 4.7, "ego collided"));
}

TEST(NoCollision, MarginIsTheLeastClearanceNearOrFar) {
  for (const double gap : {0.05, 1.5, 60.0}) {
    FrameBuilder run;
    run.car("ego", {0, 0, 0});
    run.car("other", {500, 2 + gap, 0});
    run.drive(ego, {30, 0}, 30);
    EXPECT_TRUE(passes(run.judge(NoCollision{"ego"}), gap));
    EXPECT_TRUE(passes(run.judge(NoCollision{"all"}), gap));
  }
}

TEST(NoCollision, SeesWhatHappensBetweenTwoFrames) {
  FrameBuilder run;
  run.car("ego", {0, 0, 0});
  run.walker("kid", {45, 0});
  run.drive(ego, {30, 0}, 3, 1);
  EXPECT_TRUE(fails_at(run.judge(NoCollision{"ego"}), 2, "walker \"kid\""));
  EXPECT_TRUE(fails_at(run.judge(NoCollision{"all"}), 2, "ego collided"));
}

TEST(NoCollision, MeasuresANearMissBetweenTwoFrames) {
  FrameBuilder run;
  run.car("ego", {0, 0, 0});
  run.walker("kid", {45, 1.55});
  run.drive(ego, {30, 0}, 3, 1);
  EXPECT_TRUE(passes(run.judge(NoCollision{"ego"}), 0.3));
}

TEST(NoCollision, ALongStepRoundACornerHitsNothingInsideIt) {
  FrameBuilder run;
  run.car("ego", {0, 0, 0});
  run.walker("at the corner", {5, 5});
  run.drive(ego, {5, 0}, 3, 3);
  run.place(ego, {10, 10, 0}, 90);
  run.set_velocity(ego, {0, 5});
  // The chord goes through the walker, but the arc of radius 10 m stays 2.9 m from it.
  EXPECT_TRUE(passes(run.judge(NoCollision{"ego"})));
}

TEST(NoCollision, IgnoresOtherLevelsWalkerPairsAndJumps) {
  FrameBuilder run;
  run.car("ego", {0, 0, 0});
  run.car("above", {10, 0, 6});
  run.car("skipped", {100, 0, 0});
  run.walker("a", {0, 50});
  run.walker("b", {0.1, 50});
  run.drive(ego, {10, 0}, 2);
  run.place(ego, {200, 0, 0});
  run.advance(1);
  EXPECT_TRUE(passes(run.judge(NoCollision{"all"}), 4.5));
  EXPECT_TRUE(passes(run.judge(NoCollision{"a"})));
}

TEST(NoCollision, FollowsActorsThatComeAndGo) {
  FrameBuilder run;
  run.car("ego", {0, 0, 0});
  const ActorId gone = run.car("gone", {20, 0, 0});
  run.drive(ego, {10, 0}, 1);
  run.state(gone).present = false;
  run.advance(2);
  EXPECT_TRUE(passes(run.judge(NoCollision{"all"}), 7));
  run.car("174", {40.5, 0, 0});
  run.frame().actor_info.back().role = "hero";
  run.advance(1);
  EXPECT_TRUE(fails_at(run.judge(NoCollision{"hero"}), 3.7, "vehicle 174 collided with vehicle \"ego\""));
}

TEST(NoCollision, FailsOnACollisionEvent) {
  FrameBuilder run;
  run.car("ego", {0, 0, 0});
  const ActorId other = run.car("other", {4.1, 0, 0});
  const ActorId third = run.car("third", {50, 0, 0});
  run.advance(1);
  run.frame().events.push_back({other, Collision{ego}});
  run.advance(1);
  run.frame().events.push_back({third, Collision{}});
  EXPECT_TRUE(fails_at(run.judge(NoCollision{"ego"}), 1, "vehicle \"other\""));
  EXPECT_TRUE(fails_at(run.judge(NoCollision{"third"}), 2, "a part of the map"));
}

TEST(NoCollision, NeverPassesByDefault) {
  FrameBuilder run;
  run.car("ego", {0, 0, 0});
  EXPECT_TRUE(is_untested(run.judge(NoCollision{"egg"}), "never appeared"));
  EXPECT_TRUE(is_untested(FrameBuilder().judge(NoCollision{"all"}), "no vehicle or walker"));
  EXPECT_THROW(run.judge(NoCollision{"ego"}, no_town(), {.bodies = false}), InputError);
}

/// The least clearance of any pair of actors, sampled twenty times in each step.
double least_clearance(const FrameBuilder& run) {
  constexpr int parts = 20;
  double least = infinity;
  for (std::size_t tick = 1; tick < run.frames().size(); ++tick) {
    const Frame& frame = run.frames()[tick];
    for (int part = 0; part <= parts; ++part) {
      std::vector<Box> boxes;
      for (std::size_t i = 0; i < frame.actors.size(); ++i) {
        Box box = frame.body(id_at<ActorId>(i));
        box.centre = box.centre - frame.actors[i].velocity * (0.1 * part / parts);
        for (const Box& other : boxes) least = std::min(least, clearance(box, other));
        boxes.push_back(box);
      }
    }
  }
  return least;
}

TEST(NoCollision, AgreesWithAnExhaustiveSearchOnRandomTraffic) {
  int collisions = 0;
  constexpr int runs = 40;
  for (int seed = 0; seed < runs; ++seed) {
    Random random = Random::stream(seed, "traffic");
    FrameBuilder run;
    for (int i = 0; i < 8; ++i) {
      const ActorId car = run.car(std::to_string(i), {random.uniform(0, 150), random.uniform(0, 150), 0},
                                  random.uniform(-180, 180));
      run.set_velocity(car, run.state(car).forward * random.uniform(0, 25));
    }
    run.advance(6);
    const Verdict verdict = run.judge(NoCollision{"all"});
    EXPECT_NEAR(verdict.passed ? *verdict.margin : 0, least_clearance(run), 0.05) << "seed " << seed;
    collisions += verdict.passed ? 0 : 1;
  }
  EXPECT_GT(collisions, 5);
  EXPECT_LT(collisions, runs - 5);
}

}  // namespace
}  // namespace roadtest::test
