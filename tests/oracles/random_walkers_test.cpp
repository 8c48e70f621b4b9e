// Random crossings of a street, and random events of walkers.

#include <algorithm>
#include <cmath>
#include <vector>

#include "random_drives.hpp"
#include "roadtest/map/generators.hpp"
#include "roadtest/map/opendrive.hpp"
#include "roadtest/oracles/walkers.hpp"
#include "support/routing_town.hpp"

namespace roadtest::test {
namespace {

TEST(RandomWalks, CrossesAtTheCrosswalkAndOnRed) {
  for_many_seeds([](Random& random) {
    const double crosswalk = random.uniform(50, 250);
    const RoutingTown town(parse_opendrive(to_opendrive(
        StreetOptions{.crosswalks = {crosswalk}, .lights = true, .left_hand_traffic = toss(random)})));
    constexpr double half_width = 1.5;  // Of the generated crosswalk.
    const double beside = toss(random) ? random.uniform(0, 1.4) : random.uniform(1.6, 20);
    const double side = toss(random) ? 1 : -1;
    const double speed = random.uniform(0.5, 4);
    const bool turns_back = random.below(5) == 0;
    const bool is_red = random.below(4) > 0;
    // One step may take the walker all the way over.
    const double duration = (turns_back ? 3 : 9.5) / speed;
    const double step = duration / (toss(random) ? whole_number(random, 1, 3) : whole_number(random, 4, 60));

    FrameBuilder run;
    const ActorId kid =
        run.walker("kid", {crosswalk + (toss(random) ? 1 : -1) * (half_width + beside), 4.75 * side});
    run.frame().lights.assign(town.map().signals().size(), is_red ? LightState::red : LightState::green);
    run.advance(whole_number(random, 0, 10) * step, step);
    run.drive(kid, {0, -side * speed}, duration, step);
    if (turns_back) run.drive(kid, {0, side * speed}, duration, step);

    EXPECT_EQ(run.judge(Crosses{"kid"}, town).passed, !turns_back);
    EXPECT_EQ(run.judge(Crosses{.actor = "kid", .while_light = LightState::red}, town).passed,
              !turns_back && is_red);
    const Verdict verdict = run.judge(Crosses{.actor = "kid", .only_at_crosswalk = true}, town);
    const bool lawful = !turns_back && beside <= 1.5;
    EXPECT_EQ(verdict.passed, lawful) << verdict.message;
    if (!turns_back) {
      EXPECT_NEAR(*verdict.margin, 1.5 - beside, 1e-5);
    }
    return lawful;
  });
}

TEST(Crosses, AWalkerWhoMayHaveGoneRoundByTheCrosswalkDidNotJaywalk) {
  const RoutingTown town(parse_opendrive(to_opendrive(StreetOptions{.crosswalks = {100}})));
  // In 10 s, 1.2 m/s allows only the straight line of 12 m, and 2 m/s also the 19.5 m by the crosswalk.
  for (const double speed : {1.2, 2.0}) {
    FrameBuilder run;
    const ActorId kid = run.walker("kid", {105, 4.75});
    run.drive(kid, {0, -speed}, 10, 10);
    run.place(kid, {105, speed == 2 ? -4.75 : -7.25, 0.9});
    EXPECT_EQ(run.judge(Crosses{.actor = "kid", .only_at_crosswalk = true}, town).passed, speed == 2);
  }
}

TEST(RandomWalks, WalkerEventsAreASubsequenceOfTheWalkersOwn) {
  for_many_seeds([](Random& random) {
    constexpr std::size_t kinds = 3;
    FrameBuilder run;
    const ActorId kid = run.walker("kid", {0, 0});
    const ActorId other = run.walker("other", {5, 0});
    std::vector<std::size_t> own;
    for (std::size_t left = random.below(30); left > 0; --left) {
      const double step = random.uniform(0.02, 1);
      run.advance(whole_number(random, 0, 2) * step, step);
      const ActorId actor = toss(random) ? kid : other;
      const std::size_t kind = random.below(kinds);
      run.frame().events.push_back({actor, static_cast<WalkerEvent>(kind)});
      if (actor == kid) own.push_back(kind);
    }
    WalkerEvents rule{"kid", {}};
    bool lawful = true;
    for (std::size_t left = 1 + random.below(4); left > 0; --left) {
      const std::size_t kind = random.below(kinds);
      rule.in_order.push_back(static_cast<WalkerEvent>(kind));
      const auto found = std::ranges::find(own, kind);
      lawful = lawful && found != own.end();
      if (lawful) own.erase(own.begin(), found + 1);
    }
    EXPECT_EQ(run.judge(rule).passed, lawful);
    return lawful;
  });
}

}  // namespace
}  // namespace roadtest::test
