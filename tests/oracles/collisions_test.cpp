#include "roadtest/oracles/collisions.hpp"

#include <algorithm>
#include <cmath>

#include "film.hpp"
#include "roadtest/base/random.hpp"
#include "roadtest/geometry/units.hpp"

namespace roadtest::test {
namespace {

TEST(NoCollision, SaysWhenWhereWhoAndHowFast) {
  Film film;
  film.car("ego", {0, 0, 0});
  film.car("parked", {50.5, 0, 0});
  film.drive(ego, {10, 0}, 6);
  const Verdict verdict = film.judge(NoCollision{"ego"});
  EXPECT_TRUE(fails_at(verdict, 4.7, "ego collided with vehicle \"parked\" at 36.0 km/h"));
  EXPECT_EQ(verdict.moment->actor, "ego");
  EXPECT_NEAR(verdict.moment->position->x, 47, 1e-9);
  EXPECT_NEAR(*verdict.margin, -10, 1e-9);
  EXPECT_TRUE(fails_at(film.judge(NoCollision{"parked"}), 4.7, "parked collided with vehicle \"ego\""));
  EXPECT_TRUE(fails_at(film.judge(NoCollision{"all"}), 4.7, "ego collided"));
}

TEST(NoCollision, MarginIsTheLeastClearanceNearOrFar) {
  for (const double gap : {0.05, 1.5, 60.0}) {
    Film film;
    film.car("ego", {0, 0, 0});
    film.car("other", {500, 2 + gap, 0});
    film.drive(ego, {30, 0}, 30);
    EXPECT_TRUE(passes(film.judge(NoCollision{"ego"}), gap));
    EXPECT_TRUE(passes(film.judge(NoCollision{"all"}), gap));
  }
}

TEST(NoCollision, SeesWhatHappensBetweenTwoFrames) {
  Film film;
  film.car("ego", {0, 0, 0});
  film.walker("kid", {45, 0});
  film.drive(ego, {30, 0}, 3, 1);
  EXPECT_TRUE(fails_at(film.judge(NoCollision{"ego"}), 2, "walker \"kid\""));
  EXPECT_TRUE(fails_at(film.judge(NoCollision{"all"}), 2, "ego collided"));
}

TEST(NoCollision, MeasuresANearMissBetweenTwoFrames) {
  Film film;
  film.car("ego", {0, 0, 0});
  film.walker("kid", {45, 1.55});
  film.drive(ego, {30, 0}, 3, 1);
  EXPECT_TRUE(passes(film.judge(NoCollision{"ego"}), 0.3));
}

TEST(NoCollision, ALongStepRoundACornerHitsNothingInsideIt) {
  Film film;
  film.car("ego", {0, 0, 0});
  film.walker("at the corner", {5, 5});
  film.drive(ego, {5, 0}, 3, 3);
  film.place(ego, {10, 10, 0}, 90);
  film.set_velocity(ego, {0, 5});
  // The chord goes through the walker, but the arc of radius 10 m stays 2.9 m from it.
  EXPECT_TRUE(passes(film.judge(NoCollision{"ego"})));
}

TEST(NoCollision, IgnoresOtherLevelsWalkerPairsAndJumps) {
  Film film;
  film.car("ego", {0, 0, 0});
  film.car("above", {10, 0, 6});
  film.car("skipped", {100, 0, 0});
  film.walker("a", {0, 50});
  film.walker("b", {0.1, 50});
  film.drive(ego, {10, 0}, 2);
  film.place(ego, {200, 0, 0});
  film.roll(1);
  EXPECT_TRUE(passes(film.judge(NoCollision{"all"}), 4.5));
  EXPECT_TRUE(passes(film.judge(NoCollision{"a"})));
}

TEST(NoCollision, FollowsActorsThatComeAndGo) {
  Film film;
  film.car("ego", {0, 0, 0});
  const ActorId gone = film.car("gone", {20, 0, 0});
  film.drive(ego, {10, 0}, 1);
  film.state(gone).present = false;
  film.roll(2);
  EXPECT_TRUE(passes(film.judge(NoCollision{"all"}), 7));
  film.car("174", {40.5, 0, 0});
  film.frame().actor_info.back().role = "hero";
  film.roll(1);
  EXPECT_TRUE(fails_at(film.judge(NoCollision{"hero"}), 3.7, "vehicle 174 collided with vehicle \"ego\""));
}

TEST(NoCollision, BelievesCollisionEvents) {
  Film film;
  film.car("ego", {0, 0, 0});
  const ActorId other = film.car("other", {4.1, 0, 0});
  const ActorId third = film.car("third", {50, 0, 0});
  film.roll(1);
  film.frame().events.push_back({other, Collision{ego}});
  film.roll(1);
  film.frame().events.push_back({third, Collision{}});
  EXPECT_TRUE(fails_at(film.judge(NoCollision{"ego"}), 1, "vehicle \"other\""));
  EXPECT_TRUE(fails_at(film.judge(NoCollision{"third"}), 2, "a part of the map"));
}

TEST(NoCollision, NeverPassesByDefault) {
  Film film;
  film.car("ego", {0, 0, 0});
  EXPECT_TRUE(is_untested(film.judge(NoCollision{"egg"}), "never appeared"));
  EXPECT_TRUE(is_untested(Film().judge(NoCollision{"all"}), "no vehicle or walker"));
  EXPECT_THROW(film.judge(NoCollision{"ego"}, no_town(), {.bodies = false}), InputError);
}

/// The least clearance of any pair, looking at twenty moments of each step.
double least_clearance(const Film& film) {
  constexpr int parts = 20;
  double least = infinity;
  for (std::size_t tick = 1; tick < film.frames().size(); ++tick) {
    const Frame& frame = film.frames()[tick];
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
    Film film;
    for (int i = 0; i < 8; ++i) {
      const ActorId car = film.car(std::to_string(i), {random.uniform(0, 150), random.uniform(0, 150), 0},
                                   random.uniform(-180, 180));
      film.set_velocity(car, film.state(car).forward * random.uniform(0, 25));
    }
    film.roll(6);
    const Verdict verdict = film.judge(NoCollision{"all"});
    EXPECT_NEAR(verdict.passed ? *verdict.margin : 0, least_clearance(film), 0.05) << "seed " << seed;
    collisions += verdict.passed ? 0 : 1;
  }
  EXPECT_GT(collisions, 5);
  EXPECT_LT(collisions, runs - 5);
}

}  // namespace
}  // namespace roadtest::test
