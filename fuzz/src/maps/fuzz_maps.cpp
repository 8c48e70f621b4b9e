#include <algorithm>
#include <atomic>

#include <fmt/core.h>

#include "roadtest/fuzz/maps.hpp"
#include "roadtest/map/opendrive.hpp"
#include "roadtest/runner/parallel.hpp"
#include "roadtest/runner/town.hpp"
#include "shrink.hpp"

namespace roadtest {
namespace {

constexpr std::int64_t runs_per_batch = 1024;  ///< Bounds the results that wait to be merged.
constexpr int queries_per_run = 20;
constexpr double widest_generated_gap = 1e-3;

struct Specimen {
  std::string opendrive;
  bool generated = false;
  std::uint64_t seed = 1;  ///< Of its queries.
};

struct Judgement {
  std::vector<MapFault> faults;
  std::optional<std::string> complaint;  ///< The reader's refusal, or else its first warning.
  bool refused = false;
};

Specimen specimen_for(std::int64_t run, const MapFuzzOptions& options) {
  Random random = Random::stream(options.seed, fmt::format("maps {}", run));
  const bool has_originals = !options.originals.empty();
  Specimen specimen{
      has_originals ? options.originals[run % std::ssize(options.originals)] : random_opendrive(random),
      !has_originals && run % 2 == 0, random.next()};
  if (!specimen.generated) specimen.opendrive = mutated_opendrive(specimen.opendrive, random);
  return specimen;
}

bool warns_of_a_gap(const Map& map) {
  return std::ranges::any_of(map.warnings(), [](const Diagnostic& warning) {
    return warning.message.find("a gap of") != std::string::npos ||
           warning.message.ends_with("are not listed");
  });
}

Judgement judge(const Specimen& specimen, const MapAnswers& answers, int queries) {
  try {
    const Town town(parse_opendrive(specimen.opendrive));
    const double widest_gap = specimen.generated ? widest_generated_gap : widest_lane_gap;
    Judgement judgement{verify_map(town, {specimen.seed, queries, widest_gap, answers})};
    if (!specimen.generated && warns_of_a_gap(town.map())) {
      std::erase_if(judgement.faults,
                    [](const MapFault& fault) { return fault.rule == MapRule::lanes_meet; });
    }
    if (!town.map().warnings().empty()) judgement.complaint = town.map().warnings().front().message;
    return judgement;
  } catch (const InputError& error) {
    return {.complaint = error.diagnostic().message, .refused = true};
  } catch (const std::exception& error) {
    return {{{MapRule::no_exception, error.what()}}};
  }
}

struct Run {
  bool generated = false;
  Judgement judgement;
};

Run run_one(std::int64_t index, const MapFuzzOptions& options) {
  const Specimen specimen = specimen_for(index, options);
  Judgement judgement = judge(specimen, options.answers, queries_per_run);
  if (specimen.generated && judgement.complaint) {
    judgement.faults.push_back(
        {MapRule::loads_cleanly, "a valid map gets the message: " + *judgement.complaint});
  }
  const auto repeats = std::ranges::unique(judgement.faults, {}, &MapFault::rule);
  judgement.faults.erase(repeats.begin(), repeats.end());
  return {specimen.generated, std::move(judgement)};
}

void merge(MapFuzzResult& total, const Run& run) {
  ++(run.generated ? total.generated : total.mutated);
  if (run.judgement.refused && !run.generated) ++total.refused;
  for (const MapFault& fault : run.judgement.faults) {
    const auto known =
        std::ranges::find(total.findings, fault.rule, [](auto& one) { return one.fault.rule; });
    if (known == total.findings.end()) {
      total.findings.push_back({.fault = fault, .first_run = total.runs(), .runs = 1});
    } else {
      ++known->runs;
    }
  }
}

/// A smaller map draws other queries, so it gets more of them. A message about a valid map is kept whole:
/// whatever is taken from the map could make it deserve one.
void shrink(MapFinding& finding, const MapFuzzOptions& options) {
  Specimen specimen = specimen_for(finding.first_run - 1, options);
  finding.opendrive = specimen.opendrive;
  const MapRule rule = finding.fault.rule;
  if (rule == MapRule::loads_cleanly) return;
  const auto fails = [&](const std::string& xml) {
    specimen.opendrive = xml;
    const Judgement judgement = judge(specimen, options.answers, VerifyOptions{}.queries);
    const auto fault = std::ranges::find(judgement.faults, rule, &MapFault::rule);
    if (fault != judgement.faults.end()) finding.fault = *fault;
    return fault != judgement.faults.end();
  };
  const bool whole_roads = rule == MapRule::lanes_meet && specimen.generated;
  finding.opendrive =
      maps::shrink_xml(finding.opendrive, whole_roads ? maps::Grain::roads : maps::Grain::any, fails);
  finding.seed = specimen.seed;
}

}  // namespace

MapFuzzResult fuzz_maps(const MapFuzzOptions& options) {
  MapFuzzResult total;
  std::atomic<bool> stopped = false;
  for (std::int64_t first = 0; first < options.runs && !stopped; first += runs_per_batch) {
    std::vector<Run> runs(std::min(runs_per_batch, options.runs - first));
    const auto work = [&](std::size_t i) {
      if (!stopped) runs[i] = run_one(first + static_cast<std::int64_t>(i), options);
    };
    parallel_in_order(runs.size(), options.jobs, work, [&](std::size_t i) {
      if (stopped) return;
      merge(total, runs[i]);
      stopped = options.keep_going && !options.keep_going(total.runs());
    });
  }
  parallel_in_order(total.findings.size(), options.jobs,
                    [&](std::size_t i) { shrink(total.findings[i], options); });
  return total;
}

}  // namespace roadtest
