#include <algorithm>

#include "roadtest/agents/traffic.hpp"
#include "roadtest/oracles/walkers.hpp"
#include "scene.hpp"
#include "support/files.hpp"

namespace roadtest::test {
namespace {

struct TrafficResult {
  std::size_t collisions = 0;
  std::ptrdiff_t walkers_past_40_m = 0;
};

/// Runs 100 walkers, with a cross factor of 0.1, among 20 autopilots for two minutes.
TrafficResult run_with_traffic(const WalkingTown& town, std::uint64_t seed) {
  Scene scene(town);
  World& world = scene.world;
  Traffic traffic(town);
  std::vector<Autopilot> drivers;
  for (const Placement& car : place_traffic(town, world, 20, Random::stream(seed, "cars"))) {
    const std::string name = "car" + std::to_string(drivers.size());
    const AgentContext context{town, world.spawn(name, *car.blueprint, car.pose), Random::stream(seed, name)};
    drivers.push_back(traffic.add(world, context));
  }
  scene.add_walkers(100, 0.1, seed);

  std::vector<double> covered(100);
  scene.before_tick = [&] {
    traffic.update(world);
    for (std::size_t i = 0; i < drivers.size(); ++i) {
      world.apply_control(id_at<ActorId>(i), drivers[i].run_step(world));
    }
    for (std::size_t i = 0; i < covered.size(); ++i) {
      covered[i] += world.frame().actors[drivers.size() + i].speed() * world.options().step;
    }
  };
  scene.run(120);
  return {scene.collisions_with_vehicles(),
          std::ranges::count_if(covered, [](double way) { return way >= 40; })};
}

TEST(Traffic, TouchesNoWalkerInAGrid) {
  const TrafficResult result = run_with_traffic(WalkingTown(to_opendrive(GridOptions{})), 1);
  EXPECT_EQ(result.collisions, 0);
  EXPECT_GE(result.walkers_past_40_m, 95);
}

class ReferenceTowns : public NeedsReferenceData {
 protected:
  static WalkingTown load(const std::string& name) {
    return WalkingTown(load_opendrive(reference_dir() / "maps" / "carla" / (name + ".xodr")));
  }
};

TEST_F(ReferenceTowns, TheCrossingIs265MetresByTheCrosswalkAnd10Straight) {
  const WalkingTown town(load_opendrive(reference_dir() / "acceptance" / "crossing.xodr"));
  WalkPlanner planner(town.mesh());
  EXPECT_NEAR(length(planner.plan({20, 5, 0}, {20, -5, 0})), 265, 2.5);
  EXPECT_NEAR(length(planner.plan({20, 5, 0}, {20, -5, 0}, {.crossing = Crossing::anywhere})), 10, 0.1);
}

TEST_F(ReferenceTowns, AreConnectedExceptTown03) {
  for (const char* name : {"Town01", "Town02", "Town04", "Town05", "Town10HD"}) {
    EXPECT_EQ(load(name).mesh().island_count(), 1) << name;
  }
  EXPECT_EQ(load("Town03").mesh().island_count(), 3);  // A known limit, which docs/walkers.md states.
  EXPECT_EQ(load("Town10HD").mesh().island_count(Crossing::crosswalks), 1);
}

TEST_F(ReferenceTowns, AWalkGoesStraightOverEachCrosswalkOfTown10HD) {
  const WalkingTown town = load("Town10HD");
  WalkPlanner planner(town.mesh());
  ASSERT_EQ(town.map().crosswalks().size(), 16);
  for (const Crosswalk& crosswalk : town.map().crosswalks()) {
    std::vector<Vec3> corners = crosswalk.outline;
    ASSERT_EQ(corners.size(), 4);
    if (distance(corners[0], corners[1]) > distance(corners[1], corners[2])) {
      std::ranges::rotate(corners, corners.begin() + 1);
    }
    const Vec3 near = lerp(corners[0], corners[1], 0.5);
    const Vec3 far = lerp(corners[2], corners[3], 0.5);
    const Vec3 beyond = (far - near) * (2.5 / distance(near, far));
    const Walk walk = planner.plan(near - beyond, far + beyond);
    EXPECT_EQ(walk.report.status, SearchStatus::success);
    EXPECT_LT(length(walk), 1.02 * (distance(near, far) + 5)) << near.x << ", " << near.y;
  }
}

TEST_F(ReferenceTowns, WanderersOfTown01KeepToTheirOwnBlocks) {
  const WalkingTown town = load("Town01");
  EXPECT_EQ(town.mesh().island_count(Crossing::crosswalks), 8);  // Seven blocks and the outer sidewalk.
  Scene scene(town);
  scene.add_walkers(50, 0, 1);
  scene.run(120);
  for (const auto& [time, event] : scene.events) {
    if (const auto* walk = std::get_if<Walk>(&event.what)) {
      ASSERT_EQ(walk->report.status, SearchStatus::success);
    }
  }
  EXPECT_LT(scene.time_of(WalkerEvent::arrive), infinity);
  EXPECT_EQ(scene.time_of(WalkerEvent::enter_road), infinity);
}

TEST_F(ReferenceTowns, WanderersCrossOnlyAtCrosswalksAndOnRed) {
  for (const char* name : {"Town04", "Town10HD"}) {
    const WalkingTown town = load(name);
    Scene scene(town);
    scene.judge = expect(Crosses{"all", true, LightState::red}, {town, {}});
    scene.add_walkers(100, 0, 1);
    scene.run(120);
    const Verdict verdict = scene.judge->conclude({scene.world.frame()});
    EXPECT_TRUE(verdict.passed) << name << ": " << verdict.message;
  }
}

TEST_F(ReferenceTowns, WalksCostWithinATenthOfTheOraclesLeast) {
  for (const char* name : {"Town01", "Town10HD"}) {
    const WalkingTown town = load(name);
    WalkPlanner planner(town.mesh());
    Random random = Random::stream(1, name);
    for (int i = 0; i < 40; ++i) {
      const Crossing crossing = i % 2 == 0 ? Crossing::crosswalks : Crossing::anywhere;
      const NavPoint from = *town.mesh().random_point(random);
      const NavPoint to = *town.mesh().random_point(random, from.polygon, crossing);
      const Walk walk = planner.plan_between(from, to, {.crossing = crossing});
      SCOPED_TRACE(testing::Message() << name << " walk " << i);
      ASSERT_EQ(walk.report.status, SearchStatus::success);
      const double least = least_walk_cost(town.mesh(), walk).value();
      EXPECT_GE(walk.cost, least - 1e-6);
      EXPECT_LE(walk.cost, 1.1 * least);
    }
  }
}

TEST_F(ReferenceTowns, SoakTrafficTouchesNoWalkerAndNearlyAllCover40Metres) {
  for (const char* name : {"Town01", "Town10HD"}) {
    const WalkingTown town = load(name);
    for (std::uint64_t seed = 1; seed <= 10; ++seed) {
      const TrafficResult result = run_with_traffic(town, seed);
      EXPECT_EQ(result.collisions, 0) << name << " seed " << seed;
      EXPECT_GE(result.walkers_past_40_m, 95) << name << " seed " << seed;
    }
  }
}

}  // namespace
}  // namespace roadtest::test
