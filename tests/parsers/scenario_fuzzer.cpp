// Any input, read as YAML and as Lua, must be refused with an InputError or give cases that run.

#include "roadtest/roadtest.hpp"

namespace {

using namespace roadtest;

/// Limits a case to twenty ticks and little traffic.
Case cut_short(const Case& test) {
  return {test.info, [&test] {
            Scenario scenario = test.build();
            scenario.duration = std::min(scenario.duration, 20 * scenario.step);
            scenario.traffic.vehicles = std::min<std::size_t>(scenario.traffic.vehicles, 3);
            scenario.traffic.walkers = std::min<std::size_t>(scenario.traffic.walkers, 3);
            return scenario;
          }};
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer calls it.
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  // The cache is renewed only every 500 inputs, since loading the town takes longer than running a case.
  static std::optional<TownCache> towns;
  static int uses = 0;
  if (uses++ % 500 == 0) towns.emplace();

  for (const char* file : {"case.yaml", "case.lua"}) {
    try {
      const std::vector<Case> cases = parse_cases({data, size}, file, *towns);
      const CaseResult result = run_case(cut_short(cases.back()));
      if (explain(result).empty() != (result.status() == CaseStatus::passed)) std::abort();
    } catch (const InputError& error) {
      if (error.diagnostic().where.file.empty()) std::abort();
    }
  }
  return 0;
}
