#include <algorithm>
#include <cmath>
#include <memory>
#include <string>
#include <vector>

#include "agents/course.hpp"
#include "roadtest/agents/behavior_agent.hpp"
#include "roadtest/agents/constant_velocity_agent.hpp"
#include "roadtest/agents/traffic.hpp"
#include "roadtest/base/value_ptr.hpp"

namespace roadtest::test {
namespace {

/// One of each of CARLA's agents among 70 autopilots, every other one of which has a destination.
struct MixedTraffic {
  World world;
  Traffic traffic;
  std::vector<ValuePtr<Agent>> agents;  ///< The drivers of the first actors, by ActorId.

  explicit MixedTraffic(const TownView& town) : world(town.map()), traffic(town) {
    const auto goals = town.map().spawn_points();
    for (const Placement& placed : place_traffic(town, world, 73, Random(1))) {
      const std::size_t i = world.frame().actors.size();
      const std::string name = "car " + std::to_string(i);
      const AgentContext context{town, world.spawn(name, *placed.blueprint, placed.pose),
                                 Random::stream(1, name)};
      if (i == 0) agents.emplace_back(std::make_unique<BasicAgent>(world, context));
      if (i == 1) agents.emplace_back(std::make_unique<BehaviorAgent>(world, context));
      if (i == 2) agents.emplace_back(std::make_unique<ConstantVelocityAgent>(world, context));
      if (i < 3) continue;
      Autopilot autopilot = traffic.add(world, context);
      if (i % 2 == 0) autopilot.set_destination(world, goals[i * 7 % goals.size()]);
    }
  }

  void tick() {
    traffic.update(world);
    for (std::size_t i = 0; i < world.frame().actors.size(); ++i) {
      const auto actor = id_at<ActorId>(i);
      world.apply_control(
          actor, i < agents.size() ? agents[i]->run_step(world) : traffic.autopilot(actor).run_step(world));
    }
    world.tick();
  }

  /// True if some autopilot is crossing a junction while another is changing lane.
  bool is_busy() const {
    bool crossing = false;
    bool changing_lane = false;
    for (std::size_t i = agents.size(); i < world.frame().actors.size(); ++i) {
      if (world.frame().actors[i].speed() < 1) continue;
      const LanePosition& position = world.lane_position(id_at<ActorId>(i));
      const bool in_junction = world.map().lane(position.waypoint.lane).junction.has_value();
      crossing = crossing || in_junction;
      changing_lane = changing_lane || (!in_junction && std::abs(position.offset) > 1);
    }
    return crossing && changing_lane;
  }
};

TEST(Copy, OfAWorldWithItsAgentsAndTrafficDrivesOnAsTheOriginalWould) {
  const RoutingTown town(generated(GridOptions{.lanes = 2, .control = JunctionControl::none}));
  MixedTraffic uncopied(town);
  auto copied = std::make_unique<MixedTraffic>(town);
  int busy_copies = 0;
  for (int tick = 1; tick <= 1200; ++tick) {
    uncopied.tick();
    copied->tick();
    ASSERT_TRUE(copied->world.frame() == uncopied.world.frame()) << "at tick " << tick;
    // Autopilots plan every 4 ticks, so a period of 7 takes copies at every phase of that cycle.
    if (tick % 7 != 0) continue;
    auto copy = std::make_unique<MixedTraffic>(*copied);
    for (int i = 0; i < 5; ++i) copied->tick();  // Would disturb a copy that shared any state.
    copied = std::move(copy);
    busy_copies += copied->is_busy() ? 1 : 0;
  }
  EXPECT_GE(busy_copies, 20);
}

template <class Base>
void expect_only_exact_clones() {
  struct Subclass : Base {
    using Base::Base;
  };
  Course course(generated(StreetOptions{}));
  const AgentContext context{course.town, course.add(course.at(-1, 10))};
  EXPECT_NE(dynamic_cast<Base*>(Base(course.world, context).clone().get()), nullptr);
  EXPECT_EQ(Subclass(course.world, context).clone(), nullptr);
}

TEST(Copy, OfASubclassThatDoesNotOverrideCloneIsNullAndNotSliced) {
  expect_only_exact_clones<BasicAgent>();
  expect_only_exact_clones<BehaviorAgent>();
  expect_only_exact_clones<ConstantVelocityAgent>();
}

TEST(Traffic, HoldsAnAutopilotFromAddUntilRemove) {
  Course course(generated(StreetOptions{}));
  const ActorId ego = course.add(course.at(-1, 10));
  const ActorId walker = course.add(course.at(-2, 10), adult());
  Traffic traffic(course.town);
  traffic.remove(ego);
  EXPECT_FALSE(traffic.contains(ego));

  Autopilot autopilot = traffic.add(course.world, {course.town, ego});
  EXPECT_TRUE(throws_saying("is not a vehicle", [&] { traffic.add(course.world, {course.town, walker}); }));
  EXPECT_TRUE(traffic.contains(ego));
  EXPECT_FALSE(traffic.contains(walker));
  traffic.update(course.world);
  EXPECT_GT(autopilot.run_step(course.world).throttle, 0);

  traffic.add(course.world, {course.town, ego}, {.speed = 0});
  EXPECT_EQ(autopilot.run_step(course.world).brake, 1) << "a second add replaces the first autopilot";

  traffic.remove(ego);
  EXPECT_FALSE(traffic.contains(ego));
  EXPECT_TRUE(throws_saying("has no autopilot", [&] { autopilot.run_step(course.world); }));
}

TEST(Traffic, NeedsNoMapUntilAVehicleIsAdded) {
  struct TownWithoutMap : RoutingTown {
    using RoutingTown::RoutingTown;
    const Map& map() const override { throw InputError("the map was asked for"); }
  };
  Course course(generated(StreetOptions{}));
  const ActorId ego = course.add(course.at(-1, 10));
  const TownWithoutMap town(course.map());
  Traffic traffic(town);
  EXPECT_NO_THROW(traffic.update(course.world));
  EXPECT_TRUE(throws_saying("the map was asked for", [&] { traffic.add(course.world, {town, ego}); }));
}

}  // namespace
}  // namespace roadtest::test
