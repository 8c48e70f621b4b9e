#include <benchmark/benchmark.h>
#include <fmt/format.h>
#include <sys/resource.h>

#include "roadtest/dsl/load.hpp"
#include "roadtest/runner/suite.hpp"
#include "towns.hpp"

namespace roadtest::bench {
namespace {

double peak_megabytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<double>(usage.ru_maxrss) / 1024;
}

/// Times whole cases, with their oracles and their trace hash, on a town that is already loaded.
void traffic_on_town04(benchmark::State& state) {
  const auto map = carla_town(state, "Town04");
  if (!map) return;
  static TownCache towns;
  const std::int64_t cars = state.range(0);
  const std::string yaml = fmt::format(
      "{{map: Town04, traffic: {{vehicles: {}}}, duration: {}, expect: [no_collision: all, obeys_lights: "
      "all]}}",
      cars, state.range(1));
  const Case test = parse_cases(yaml, "traffic.yaml", towns).front();
  if (const auto fault = check_case(test)) return state.SkipWithError(fault->message.c_str());

  std::int64_t steps = 0;
  for ([[maybe_unused]] auto _ : state) {
    const CaseResult result = run_case(test);
    if (result.status() != CaseStatus::passed) return state.SkipWithError("the traffic broke a rule");
    steps += result.ticks * cars;
  }
  state.counters["vehicle_steps"] =
      benchmark::Counter(static_cast<double>(steps), benchmark::Counter::kIsRate);
  state.counters["peak_MB"] = peak_megabytes();
}
BENCHMARK(traffic_on_town04)
    ->ArgNames({"cars", "seconds"})
    ->ArgsProduct({{100}, {300, 3000}})
    ->ArgsProduct({{1000}, {300, 1200}})
    ->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace roadtest::bench
