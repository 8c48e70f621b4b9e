// Measures the largest budget that a search needs on CARLA's towns, and the default budget's headroom over
// it.

#include <algorithm>

#include <fmt/core.h>

#include "roadtest/fuzz/budgets.hpp"
#include "roadtest/map/opendrive.hpp"
#include "roadtest/runner/town.hpp"
#include "roadtest/search/budget_fields.hpp"
#include "towns.hpp"

namespace roadtest {
namespace {

void headroom(benchmark::State& state, const char* name_of_town) {
  const auto file = bench::carla_town(state, name_of_town);
  if (!file) return;
  const Town town(load_opendrive(*file));
  BudgetFuzzResult result;
  for ([[maybe_unused]] auto iteration : state) result = fuzz_budgets(town, {.runs = 24'000, .jobs = 1});
  if (!result.findings.empty()) state.SkipWithError(result.findings.front().message.c_str());
  for (const QueryKind kind : {QueryKind::search, QueryKind::route, QueryKind::walk}) {
    double least = infinity;
    for (const BudgetField& field : budget_fields) {
      const auto need = static_cast<double>(result.statistics.at(index_of(kind)).most_needed.*field.allowed);
      state.counters[fmt::format("{}_{}", name(kind), name(field.limit))] = need;
      least = std::min(least, static_cast<double>(default_budget(kind).*field.allowed) / need);
    }
    state.counters[fmt::format("{}_headroom", name(kind))] = least;
  }
}

BENCHMARK_CAPTURE(headroom, Town01, "Town01")->Iterations(1)->Unit(benchmark::kSecond);
BENCHMARK_CAPTURE(headroom, Town02, "Town02")->Iterations(1)->Unit(benchmark::kSecond);
BENCHMARK_CAPTURE(headroom, Town03, "Town03")->Iterations(1)->Unit(benchmark::kSecond);
BENCHMARK_CAPTURE(headroom, Town04, "Town04")->Iterations(1)->Unit(benchmark::kSecond);
BENCHMARK_CAPTURE(headroom, Town05, "Town05")->Iterations(1)->Unit(benchmark::kSecond);
BENCHMARK_CAPTURE(headroom, Town10HD, "Town10HD")->Iterations(1)->Unit(benchmark::kSecond);

}  // namespace
}  // namespace roadtest
