#include <benchmark/benchmark.h>

#include "roadtest/agents/behavior_agent.hpp"
#include "roadtest/agents/process_agent.hpp"
#include "roadtest/map/generators.hpp"
#include "roadtest/map/opendrive.hpp"
#include "support/routing_town.hpp"

namespace roadtest::bench {
namespace {

/// Times whole ticks of one car that drives back and forth between two corners of a grid with lights.
template <class Kind, class Options>
void drive_routes(benchmark::State& state, const Options& options) {
  const test::RoutingTown town(parse_opendrive(to_opendrive(GridOptions{.blocks = {4, 4}})));
  Waypoint from = town.map().spawn_points().front();
  Waypoint to = town.map().spawn_points().back();
  World world(town.map());
  const ActorId ego = world.spawn("ego", find_blueprint("vehicle.lincoln.mkz"), town.map().pose(from));
  Kind agent(world, {town, ego}, options);
  agent.set_destination(world, to);
  agent.run_step(world);  // Keeps a process agent's start-up out of the timing.

  int routes = 0;
  for ([[maybe_unused]] auto _ : state) {
    world.apply_control(ego, agent.run_step(world));
    world.tick();
    if (!agent.done()) continue;
    std::swap(from, to);
    agent.set_destination(world, to);
    ++routes;
  }
  state.counters["routes_finished"] = routes;
  state.counters["ticks"] = benchmark::Counter(1, benchmark::Counter::kIsIterationInvariantRate);
}

void basic_agent(benchmark::State& state) { drive_routes<BasicAgent>(state, BasicAgentOptions{}); }
BENCHMARK(basic_agent);

void behavior_agent(benchmark::State& state) { drive_routes<BehaviorAgent>(state, BehaviorOptions{}); }
BENCHMARK(behavior_agent);

/// Measured in wall time, since the driver's process does most of the work.
void process_agent(benchmark::State& state) {
  drive_routes<ProcessAgent>(
      state, ProcessOptions{.command = {"python3", "pure_pursuit.py"}, .folder = EXAMPLES_DIR});
}
BENCHMARK(process_agent)->UseRealTime()->Iterations(30000)->Unit(benchmark::kMicrosecond);

}  // namespace
}  // namespace roadtest::bench
