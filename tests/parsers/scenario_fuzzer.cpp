// Any bytes, taken as YAML and as Lua, are refused or give cases that run.

#include "roadtest/roadtest.hpp"

namespace {

using namespace roadtest;

/// The first second of a case, with little traffic.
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
  // Maps are kept for a while: the town takes longer to load than a case to run.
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
