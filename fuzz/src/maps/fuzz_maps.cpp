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

constexpr std::int64_t runs_per_batch = 1024;  ///< Limits how many unmerged results are held in memory.
constexpr int queries_per_run = 20;
constexpr double widest_generated_gap = 1e-3;

struct MapInput {
  std::string opendrive;
  bool generated = false;
  std::uint64_t seed = 1;  ///< The seed for the random queries of `verify_map`.
};

struct MapCheck {
  std::vector<MapFault> faults;
  std::optional<std::string> reader_message;  ///< The reader's error message, or else its first warning.
  bool refused = false;
};

MapInput input_for(std::int64_t run, const MapFuzzOptions& options) {
  Random random = Random::stream(options.seed, fmt::format("maps {}", run));
  const bool has_originals = !options.originals.empty();
  MapInput input{
      has_originals ? options.originals[run % std::ssize(options.originals)] : random_opendrive(random),
      !has_originals && run % 2 == 0, random.next()};
  if (!input.generated) input.opendrive = mutated_opendrive(input.opendrive, random);
  return input;
}

MapCheck check_map(const MapInput& input, const MapQueries& answers, int queries) {
  try {
    const Town town(parse_opendrive(input.opendrive));
    const double widest_gap = input.generated ? widest_generated_gap : widest_lane_gap;
    MapCheck check{verify_map(town, {input.seed, queries, widest_gap, answers})};
    if (!input.generated && town.map().has_gaps()) {
      std::erase_if(check.faults, [](const MapFault& fault) { return fault.rule == MapRule::lanes_meet; });
    }
    if (!town.map().warnings().empty()) check.reader_message = town.map().warnings().front().message;
    return check;
  } catch (const InputError& error) {
    return {.reader_message = error.diagnostic().message, .refused = true};
  } catch (const std::exception& error) {
    return {{{MapRule::no_exception, error.what()}}};
  }
}

struct MapRun {
  bool generated = false;
  MapCheck check;
};

MapRun run_one(std::int64_t index, const MapFuzzOptions& options) {
  const MapInput input = input_for(index, options);
  MapCheck check = check_map(input, options.answers, queries_per_run);
  if (input.generated && check.reader_message) {
    check.faults.push_back(
        {MapRule::loads_cleanly, "a valid map gets the message: " + *check.reader_message});
  }
  const auto repeats = std::ranges::unique(check.faults, {}, &MapFault::rule);
  check.faults.erase(repeats.begin(), repeats.end());
  return {input.generated, std::move(check)};
}

void merge(MapFuzzResult& total, const MapRun& run) {
  ++(run.generated ? total.generated : total.mutated);
  if (run.check.refused && !run.generated) ++total.refused;
  for (const MapFault& fault : run.check.faults) {
    const auto known =
        std::ranges::find(total.findings, fault.rule, [](auto& one) { return one.fault.rule; });
    if (known == total.findings.end()) {
      total.findings.push_back({.fault = fault, .first_run = total.runs(), .runs = 1});
    } else {
      ++known->runs;
    }
  }
}

/// Shrinks the finding's map. A smaller map draws different random queries, so more are tried. A
/// `loads_cleanly` finding is not shrunk: removing anything could make the map really invalid.
void shrink(MapFinding& finding, const MapFuzzOptions& options) {
  MapInput input = input_for(finding.first_run - 1, options);
  finding.opendrive = input.opendrive;
  const MapRule rule = finding.fault.rule;
  if (rule == MapRule::loads_cleanly) return;
  const auto fails = [&](const std::string& xml) {
    input.opendrive = xml;
    const MapCheck check = check_map(input, options.answers, VerifyOptions{}.queries);
    const auto fault = std::ranges::find(check.faults, rule, &MapFault::rule);
    if (fault != check.faults.end()) finding.fault = *fault;
    return fault != check.faults.end();
  };
  const bool whole_roads = rule == MapRule::lanes_meet && input.generated;
  finding.opendrive = maps::shrink_xml(
      finding.opendrive, whole_roads ? maps::ShrinkLevel::roads : maps::ShrinkLevel::any, fails);
  finding.seed = input.seed;
}

}  // namespace

MapFuzzResult fuzz_maps(const MapFuzzOptions& options) {
  MapFuzzResult total;
  std::atomic<bool> stopped = false;
  for (std::int64_t first = 0; first < options.runs && !stopped; first += runs_per_batch) {
    std::vector<MapRun> runs(std::min(runs_per_batch, options.runs - first));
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
