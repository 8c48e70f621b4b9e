#include <algorithm>
#include <set>

#include "support/routing_town.hpp"
#include "world/world_helpers.hpp"

namespace roadtest::test {
namespace {

/// A straight road with a limit of 50 km/h and these signals.
Map road_with(const std::string& signals) {
  return parse_opendrive(
      R"(<OpenDRIVE><header revMajor="1" revMinor="6"/><road id="1" length="300" junction="-1">
    <type s="0" type="town"><speed max="50" unit="km/h"/></type>
    <planView><geometry s="0" x="0" y="0" hdg="0" length="300"><line/></geometry></planView>
    <lanes><laneSection s="0"><center><lane id="0" type="none"/></center>
      <right><lane id="-1" type="driving"><width sOffset="0" a="4" b="0" c="0" d="0"/></lane></right>
    </laneSection></lanes>
    <signals><signal id="7" s="100" t="-5" orientation="+" )" +
      signals + R"(>
      <validity fromLane="-1" toLane="-1"/></signal></signals></road></OpenDRIVE>)");
}

const Map& lone_light() {
  static const Map map = road_with(R"(type="1000001" dynamic="yes")");
  return map;
}

constexpr SignalId only_signal{};

int ticks_until_change(World& world, SignalId light) {
  const LightState before = world.frame().light(light);
  const double predicted = world.time_to_change(light);
  int ticks = 0;
  for (; world.frame().light(light) == before; ++ticks) world.tick();
  EXPECT_NEAR(ticks * world.options().step, predicted, 1e-9);
  return ticks;
}

TEST(Lights, AStageEndsOnTheFirstTickPastItsTime) {
  World world(lone_light());
  for (const auto& [state, ticks] : {std::pair(LightState::green, 201), std::pair(LightState::yellow, 61),
                                     std::pair(LightState::red, 201), std::pair(LightState::green, 201)}) {
    EXPECT_EQ(world.frame().light(only_signal), state);
    EXPECT_EQ(ticks_until_change(world, only_signal), ticks);
  }
  World coarse(lone_light(), {.step = 0.25});
  EXPECT_EQ(ticks_until_change(coarse, only_signal), 41);
}

/// Counts the approaches of the first signalised junction that get green in one cycle, and expects at most
/// one open at a time.
std::size_t approaches_served(const Map& map) {
  World world(map, {.step = 0.25});
  const auto junction_of = [&](const SignalLine& line) {
    return map.lane(map.next(line.at, 10).front().lane).junction;
  };
  const auto junction = junction_of(map.signal_lines().front());
  std::set<RoadId> served;
  for (int tick = 0; tick < 4 * 63; ++tick, world.tick()) {
    std::set<RoadId> open;
    for (const SignalLine& line : map.signal_lines()) {
      if (junction_of(line) == junction && world.frame().light(line.signal) != LightState::red)
        open.insert(map.lane(line.at.lane).road);
    }
    EXPECT_LE(open.size(), 1) << "at tick " << tick;
    served.merge(open);
  }
  return served.size();
}

TEST(Lights, TheApproachesOfAJunctionTakeTurnsWithOrWithoutControllers) {
  std::string xml = to_opendrive(GridOptions{});
  // The first junction with lights is a T-junction on the grid's edge.
  EXPECT_EQ(approaches_served(parse_opendrive(xml)), 3);
  for (auto at = xml.find("controller"); at != std::string::npos; at = xml.find("controller", at))
    xml.replace(at, 10, "userData");
  const Map uncontrolled = parse_opendrive(xml);
  ASSERT_TRUE(uncontrolled.controllers().empty());
  EXPECT_EQ(approaches_served(uncontrolled), 3);
}

TEST(Lights, AHeldLightLeavesItsCycle) {
  World world(lone_light());
  world.hold_light(only_signal, LightState::yellow);
  run_for(world, 30);
  EXPECT_EQ(world.frame().light(only_signal), LightState::yellow);
  EXPECT_EQ(world.time_to_change(only_signal), infinity);

  const Map sign = road_with(R"(type="206")");
  EXPECT_TRUE(
      throws_saying("not a traffic light", [&] { World(sign).hold_light(only_signal, LightState::red); }));
}

TEST(Lights, ALightThatIsSetStaysSoUntilItsCycleSwitchesIt) {
  World world(lone_light());
  world.set_light(only_signal, LightState::red);
  EXPECT_EQ(ticks_until_change(world, only_signal), 201);
  EXPECT_EQ(world.frame().light(only_signal), LightState::yellow);
  world.set_light(only_signal, LightState::off);
  world.restart_cycle(only_signal);
  EXPECT_EQ(world.frame().light(only_signal), LightState::green);
  EXPECT_EQ(ticks_until_change(world, only_signal), 201);
}

TEST(Lights, FrozenLightsGoOnFromWhereTheyStopped) {
  World world(lone_light());
  run_for(world, 4);
  world.freeze_lights(true);
  run_for(world, 30);
  EXPECT_EQ(world.time_to_change(only_signal), infinity);
  EXPECT_DOUBLE_EQ(world.time_in_stage(only_signal), 4);
  world.freeze_lights(false);
  EXPECT_EQ(ticks_until_change(world, only_signal), 121);
}

TEST(Lights, NewTimesApplyToThePresentStage) {
  World world(lone_light());
  run_for(world, 4);
  world.set_light_times(only_signal, {.green = 2, .yellow = 1, .red = 0});
  for (const int ticks : {1, 21, 1, 41}) EXPECT_EQ(ticks_until_change(world, only_signal), ticks);
  EXPECT_TRUE(throws_saying("0 s or more", [&] { world.set_light_times(only_signal, {.green = -1}); }));
}

TEST(Lights, GoOnWithTheClockAtAnotherStep) {
  World world(lone_light());
  world.set_light_times(only_signal, {.green = 2, .yellow = 4});
  run_for(world, 3.05);
  world.set_step(0.25);
  EXPECT_EQ(world.frame().light(only_signal), LightState::yellow);
  EXPECT_EQ(ticks_until_change(world, only_signal), 13) << "1 s of the 4 has passed";
  EXPECT_NEAR(world.frame().time, 3.05 + 13 * 0.25, 1e-12);
  EXPECT_TRUE(throws_saying("at most 1 s", [&] { world.set_step(3); }));
}

TEST(Lights, EachLightReportsItsJunction) {
  const Map map = generated(GridOptions{});
  const World world(map);
  ASSERT_FALSE(map.signal_lines().empty());
  for (const SignalLine& line : map.signal_lines()) {
    if (map.signal(line.signal).kind != SignalKind::light) continue;
    EXPECT_EQ(world.junction_of(line.signal), map.lane(map.next(line.at, 10).front().lane).junction);
  }
  EXPECT_EQ(World(lone_light()).junction_of(only_signal), std::nullopt);
}

TEST(Lights, WorldsOfOneTownShareItsPlanAndTriggersButNotTheirTimes) {
  const RoutingTown town(lone_light());
  World first(town);
  first.set_light_times(only_signal, {.green = 2});
  World second(town);
  EXPECT_EQ(ticks_until_change(first, only_signal), 41);
  EXPECT_EQ(ticks_until_change(second, only_signal), 201);
  EXPECT_EQ(second.signal_at(second.spawn("ego", car(), on_lane(town.map(), -1, 97))), only_signal);
}

TEST(Triggers, AVehicleTakesALightsStateWhileItsBoxMeetsTheTrigger) {
  const Trigger trigger = trigger_of(lone_light(), lone_light().signal_lines().front());
  EXPECT_NEAR(distance(trigger.box.centre, {97, 2, 0}), 0, 1e-9);
  EXPECT_EQ(trigger.box.half_size, (Vec3{1.5, 1, 1}));

  World world(lone_light());
  world.hold_light(only_signal, LightState::red);
  const ActorId ego = world.spawn("ego", car(), on_lane(lone_light(), -1, 10));
  world.hold_speed(ego, 10);
  while (world.frame().time < 12) {
    world.tick();
    const bool meets = std::abs(world.frame().state(ego).pose.position.x - 97) <= 1.5 + car().half_size.x;
    EXPECT_EQ(world.signal_at(ego).has_value(), meets);
    EXPECT_EQ(world.signal_state(ego), meets ? LightState::red : LightState::green);
  }
}

TEST(Triggers, AStopSignHoldsForTwoSecondsAndAYieldSignNotAtAll) {
  for (const auto& [type, wait] : {std::pair("206", 2.0), std::pair("205", 0.05)}) {
    const Map map = road_with(std::string("type=\"") + type + "\"");
    World world(map);
    const ActorId ego = world.spawn("ego", car(), on_lane(map, -1, 97));
    while (world.signal_state(ego) == LightState::red && world.frame().time < 5) world.tick();
    EXPECT_NEAR(world.frame().time, wait, 1e-9) << type;
  }
}

TEST(Triggers, AStopSignWaitsForTheJunctionToEmpty) {
  const Map map = generated(GridOptions{.control = JunctionControl::stop});
  const SignalLine& line = map.signal_lines().front();
  const auto junction = *map.lane(map.next(line.at, 10).front().lane).junction;
  const auto& ways = map.junctions()[index_of(junction)].lanes;
  const LaneId crossing = *std::ranges::find_if(ways, [&](LaneId way) {
    return map.lane(way).type == LaneType::driving &&
           map.lane(map.lane(way).predecessors.front()).road != map.lane(line.at.lane).road;
  });

  World world(map);
  const ActorId ego = world.spawn("ego", car(), map.pose(trigger_of(map, line).at));
  const ActorId other = world.spawn("other", car(), map.pose({crossing, map.lane(crossing).s_after(5)}));
  run_for(world, 10.5);
  EXPECT_EQ(world.signal_state(ego), LightState::red);
  world.destroy(other);
  run_for(world, 1);
  EXPECT_EQ(world.signal_state(ego), LightState::green);
}

TEST(SpeedLimits, TheLastSignBeatsTheRecordWhichTheQuirkIgnores) {
  const Map map = road_with(R"(type="274" subtype="70" value="70" unit="km/h")");
  for (const bool quirk : {false, true}) {
    World world(map, {.quirks = {.limits_from_signs = quirk}});
    const ActorId ego = world.spawn("ego", car(), on_lane(map, -1, 10));
    world.hold_speed(ego, 10);
    run_for(world, 8);
    EXPECT_NEAR(to_kmh(world.speed_limit(ego)), quirk ? 30 : 50, 1e-9);
    run_for(world, 10);
    EXPECT_NEAR(to_kmh(world.speed_limit(ego)), 70, 1e-9);
    const ActorId late = world.spawn("late", car(), on_lane(map, -1, 250));
    EXPECT_NEAR(to_kmh(world.speed_limit(late)), quirk ? 30 : 70, 1e-9);
  }
}

}  // namespace
}  // namespace roadtest::test
