#include <vector>

#include <benchmark/benchmark.h>

#include "roadtest/agents/basic_agent.hpp"
#include "roadtest/map/opendrive.hpp"
#include "support/routing_town.hpp"
#include "towns.hpp"

namespace roadtest::bench {
namespace {

constexpr int ticks = 200;

void count_vehicle_steps(benchmark::State& state, double per_iteration) {
  using benchmark::Counter;
  state.counters["per_vehicle_step"] =
      Counter(per_iteration, Counter::kIsIterationInvariantRate | Counter::kInvert);
}

/// A world with `count` stationary cars, spread evenly over the driving lanes outside junctions.
World populated(const Map& map, std::size_t count) {
  constexpr double spacing = 12;
  std::vector<Waypoint> places;
  for (std::size_t i = 0; i < map.lanes().size(); ++i) {
    const Lane& lane = map.lanes()[i];
    if (lane.junction || !driving_lanes.contains(lane.type)) continue;
    for (int n = 0; (n + 1) * spacing < lane.length(); ++n)
      places.push_back({id_at<LaneId>(i), lane.s_after((n + 0.5) * spacing)});
  }
  World world(map);
  for (std::size_t i = 0; i < count; ++i)
    world.spawn("car", find_blueprint("vehicle.lincoln.mkz"), map.pose(places[i * places.size() / count]));
  return world;
}

/// Records the controls of roaming basic agents in a copy of this world, tick by tick.
std::vector<Control> record_controls(const TownView& town, World world) {
  std::vector<BasicAgent> agents;
  agents.reserve(world.frame().actor_info.size());
  for (std::size_t i = 0; i < world.frame().actor_info.size(); ++i)
    agents.emplace_back(world, AgentContext{town, id_at<ActorId>(i)});
  std::vector<Control> controls;
  for (int tick = 0; tick < ticks; ++tick, world.tick()) {
    for (std::size_t i = 0; i < agents.size(); ++i)
      world.apply_control(id_at<ActorId>(i), controls.emplace_back(agents[i].run_step(world)));
  }
  return controls;
}

/// Times World::tick alone, by replaying recorded controls instead of running agents.
void world_tick(benchmark::State& state) {
  const auto file = carla_town(state, "Town04");
  if (!file) return;
  const test::RoutingTown town(load_opendrive(*file));
  const auto count = static_cast<std::size_t>(state.range(0));
  const World start = populated(town.map(), count);
  const std::vector<Control> controls = record_controls(town, start);

  World world = start;
  for ([[maybe_unused]] auto _ : state) {
    world = start;
    for (auto control = controls.begin(); control != controls.end(); world.tick()) {
      for (std::size_t i = 0; i < count; ++i) world.apply_control(id_at<ActorId>(i), *control++);
    }
  }
  count_vehicle_steps(state, static_cast<double>(controls.size()));
}
BENCHMARK(world_tick)->Arg(1)->Arg(100)->Arg(1000)->Unit(benchmark::kMillisecond);

void vehicle_model(benchmark::State& state) {
  const VehicleModel model;
  std::vector<Drive> drives(state.range(0));
  std::vector<Drive*> all;
  Random random = Random::stream(1, "drives");
  for (Drive& drive : drives) {
    drive = {.model = &model,
             .control = {.throttle = random.uniform(0.3, 0.8), .steer = random.uniform(-0.1, 0.1)}};
    all.push_back(&drive);
  }
  for ([[maybe_unused]] auto _ : state) step(all, 0.05);
  count_vehicle_steps(state, static_cast<double>(drives.size()));
}
BENCHMARK(vehicle_model)->Arg(1)->Arg(100);

}  // namespace
}  // namespace roadtest::bench
