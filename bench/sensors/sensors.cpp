#include <benchmark/benchmark.h>
#include <malloc.h>

#include "roadtest/map/opendrive.hpp"
#include "roadtest/runner/actor_manager.hpp"
#include "roadtest/runner/run.hpp"
#include "roadtest/sensors/sensor_rig.hpp"
#include "roadtest/sensors/town_scene.hpp"
#include "towns.hpp"

namespace roadtest::bench {
namespace {

/// The camera of CARLA's CoRL 2017 benchmark.
SensorSpec front_camera(CameraKind kind, int width, int height) {
  return {.options = CameraOptions{.kind = kind, .width = width, .height = height, .fov = from_degrees(100)},
          .mount = {.position = {2, 0, 1.4}, .pitch = from_degrees(-15)}};
}

SensorSpec leaderboard_lidar(bool semantic) {
  return {.options =
              LidarOptions{.semantic = semantic, .channels = 64, .range = 85, .points_per_second = 600'000},
          .mount = {.position = {0, 0, 2.5}}};
}

/// Times a minute of a sensor's readings, with the ticks between them, on one of 50 cars among 100 walkers.
void in_town01(benchmark::State& state, const SensorSpec& spec, std::string_view weather) {
  const auto map = carla_town(state, "Town01");
  if (!map) return;
  static const auto town = std::make_shared<const Town>(load_opendrive(*map));
  Run run(Scenario{.town = town, .traffic = {.vehicles = 50, .walkers = 100}});
  AppearanceState appearance;
  appearance.apply({.what = find_weather(weather)});
  SensorRig rig(*town);
  const SensorId sensor = rig.attach({spec}, ActorId{0});
  const auto read = [&] {
    rig.observe(run.frame());
    rig.read(run.frame(), appearance);
    return raw_data(*rig.reading(sensor)).size();
  };
  state.counters["bytes"] = static_cast<double>(read());  // The first reading builds the scene.
  for ([[maybe_unused]] auto _ : state) {
    run.step();
    benchmark::DoNotOptimize(read());
  }
  state.counters["readings"] =
      benchmark::Counter(static_cast<double>(state.iterations()), benchmark::Counter::kIsRate);
}

#define SENSOR_BENCHMARK(name, spec, weather) \
  BENCHMARK_CAPTURE(in_town01, name, spec, weather)->Iterations(1200)->Unit(benchmark::kMillisecond)

SENSOR_BENCHMARK(rgb_200x88_noon, front_camera(CameraKind::rgb, 200, 88), "ClearNoon");
SENSOR_BENCHMARK(rgb_200x88_rain, front_camera(CameraKind::rgb, 200, 88), "HardRainSunset");
SENSOR_BENCHMARK(rgb_200x88_night, front_camera(CameraKind::rgb, 200, 88), "HardRainNight");
SENSOR_BENCHMARK(rgb_800x600_noon, front_camera(CameraKind::rgb, 800, 600), "ClearNoon");
SENSOR_BENCHMARK(rgb_800x600_rain, front_camera(CameraKind::rgb, 800, 600), "HardRainSunset");
SENSOR_BENCHMARK(rgb_800x600_night, front_camera(CameraKind::rgb, 800, 600), "HardRainNight");
SENSOR_BENCHMARK(depth_800x600, front_camera(CameraKind::depth, 800, 600), "ClearNoon");
SENSOR_BENCHMARK(lidar, leaderboard_lidar(false), "ClearNoon");
SENSOR_BENCHMARK(semantic_lidar, leaderboard_lidar(true), "ClearNoon");

double heap_megabytes() {
  const struct mallinfo2 heap = mallinfo2();
  return static_cast<double>(heap.uordblks + heap.hblkhd) / 1e6;
}

/// Times all that sensors need of a loaded map: the triangles, and the index for rays.
void scene_of_town04(benchmark::State& state) {
  const auto file = carla_town(state, "Town04");
  if (!file) return;
  const Map map = load_opendrive(*file);
  for ([[maybe_unused]] auto _ : state) {
    const double before = heap_megabytes();
    const TownScene scene(map);
    std::size_t triangles = 0;
    for (const StaticLayer* layer : {&scene.roads(), &scene.scenery()}) {
      benchmark::DoNotOptimize(&layer->bvh());
      for (const Mesh& mesh : layer->meshes()) triangles += mesh.triangles.size();
    }
    state.counters["triangles"] = static_cast<double>(triangles);
    state.counters["heap_MB"] = heap_megabytes() - before;
  }
}
BENCHMARK(scene_of_town04)->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace roadtest::bench
