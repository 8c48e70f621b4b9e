#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "roadtest/dsl/template.hpp"

/// Searching a scenario's ranges, lists and seeds for cases that fail.
namespace roadtest {

enum class SampleKind : std::uint8_t {
  passed,
  failed,
  untested,  ///< The hazard never happened: an event did not fire, or no expectation that failed was tested.
  invalid,   ///< The values make no scenario, as when two actors overlap.
};

/// One run of the search.
struct Sample {
  std::vector<double> values;         ///< For each free parameter: in its range's unit, or a choice's index.
  std::optional<std::uint64_t> seed;  ///< Empty for the scenario's own.
  SampleKind kind = SampleKind::passed;
  std::optional<double> margin{};  ///< The least of its expectations'.
};

/// What one parameter has to do with a failure.
struct Influence {
  std::string parameter;   ///< A name, or `seed`.
  std::string failing;     ///< Where the failures lie: `5 m to 17.2 m`, or some of the choices.
  std::string searched;    ///< All that it could be, in the same words.
  std::size_t probes = 0;  ///< How often a failing case ran again with only this drawn afresh.
  std::size_t passes = 0;  ///< How many of those did not fail.
};

/// One expectation that can be made to fail.
struct Finding {
  Variation variation;                  ///< The simplest case found.
  CaseResult result;                    ///< That case's.
  Outcome failure;                      ///< The expectation's, in that result.
  std::size_t first_run = 0;            ///< From 1.
  std::size_t failures = 0;             ///< Among the samples.
  std::vector<Influence> influences{};  ///< The weightiest first.
};

/// Runs variations, wherever it likes, and gives their results in order. Fewer results end the search.
using BatchRunner = std::function<std::vector<CaseResult>(std::span<const Variation>)>;

struct ScenarioFuzzOptions {
  std::size_t runs = 1000;  ///< Shrinking is not counted.
  std::uint64_t seed = 1;
  unsigned jobs = 0;       ///< 0 is one for each core. It does not change the result.
  BatchRunner evaluate{};  ///< By default, they run on `jobs` threads of this process.
  /// Asked around each run, from any thread. Once it holds, the search ends with what it has.
  std::function<bool()> stop{};
  std::function<void(std::size_t runs, std::size_t findings)> on_progress{};
  /// Called as soon as a finding is shrunk, before its failures are counted.
  std::function<void(const Finding&)> on_finding{};
};

struct ScenarioFuzzReport {
  SearchSpace space;
  std::vector<Sample> samples{};
  std::vector<Finding> findings{};
  std::optional<Diagnostic> first_invalid{};  ///< Why the first invalid sample was so.

  std::size_t count(SampleKind kind) const;
};

/// Throws InputError for a scenario that is refused as it stands, or of which no sample is valid.
ScenarioFuzzReport fuzz_scenario(const ScenarioTemplate& scenario, const ScenarioFuzzOptions& options = {});

}  // namespace roadtest
