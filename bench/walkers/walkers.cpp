#include <string>

#include "roadtest/map/opendrive.hpp"
#include "roadtest/walkers/build_mesh.hpp"
#include "roadtest/walkers/crowd.hpp"
#include "roadtest/walkers/placement.hpp"
#include "towns.hpp"

namespace roadtest::bench {
namespace {

class MeshTown final : public TownView {
 public:
  explicit MeshTown(const std::filesystem::path& file)
      : map_(load_opendrive(file)), mesh_(build_mesh(map_)) {}

  const Map& map() const override { return map_; }
  const NavMesh& mesh() const override { return mesh_; }
  const RouteGraph& route_graph(double) const override { throw InputError("walkers need no route graph"); }

 private:
  Map map_;
  NavMesh mesh_;
};

void mesh(benchmark::State& state, const std::string& name) {
  const auto file = carla_town(state, name);
  if (!file) return;
  const Map map = load_opendrive(*file);
  for ([[maybe_unused]] auto _ : state)
    state.counters["polygons"] = static_cast<double>(build_mesh(map).polygon_count());
}

void search(benchmark::State& state, Crossing crossing) {
  const auto file = carla_town(state, "Town10HD");
  if (!file) return;
  const MeshTown town(*file);
  WalkPlanner planner(town.mesh());
  Random random = Random::stream(1, "walks");
  for ([[maybe_unused]] auto _ : state) {
    const NavPoint from = *town.mesh().random_point(random);
    const NavPoint to = *town.mesh().random_point(random, from.polygon, crossing);
    if (planner.plan_between(from, to, {.crossing = crossing}).report.status != SearchStatus::success) {
      state.SkipWithError("a walk within one island failed");
    }
  }
}

/// Two minutes of wandering with a cross factor of 0.1. The time includes every search and the world's tick.
void crowd(benchmark::State& state, const std::string& name) {
  constexpr std::int64_t ticks = 2400;
  const auto file = carla_town(state, name);
  if (!file) return;
  const MeshTown town(*file);
  const auto count = static_cast<std::size_t>(state.range(0));
  for ([[maybe_unused]] auto _ : state) {
    World world(town.map());
    Crowd walkers(town);
    for (const WalkerPlacement& placed :
         place_walkers(town.mesh(), world, count, 0.1, Random::stream(1, "all"))) {
      const std::string walker = std::to_string(world.frame().actor_info.size());
      walkers.add(world, world.spawn(walker, *placed.blueprint, placed.pose), placed.options,
                  Random::stream(1, walker));
    }
    for (std::int64_t tick = 0; tick < ticks; ++tick) {
      walkers.step(world);
      world.tick();
    }
  }
  state.counters["walker_steps"] = {static_cast<double>(ticks * state.range(0)),
                                    benchmark::Counter::kIsIterationInvariantRate};
}

BENCHMARK_CAPTURE(mesh, Town10HD, "Town10HD")->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(mesh, Town04, "Town04")->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(search, crosswalks, Crossing::crosswalks)->Unit(benchmark::kMicrosecond);
BENCHMARK_CAPTURE(search, anywhere, Crossing::anywhere)->Unit(benchmark::kMicrosecond);
BENCHMARK_CAPTURE(crowd, Town10HD, "Town10HD")->Arg(200)->Arg(2000)->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(crowd, Town04, "Town04")->Arg(200)->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace roadtest::bench
