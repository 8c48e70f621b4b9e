#include "roadtest/fuzz/scenario_fuzzer.hpp"

#include <algorithm>

#include "roadtest/runner/parallel.hpp"
#include "roadtest/runner/suite.hpp"
#include "scenario/pursuit.hpp"
#include "scenario/region.hpp"
#include "scenario/results.hpp"
#include "scenario/shrink.hpp"
#include "scenario/survey.hpp"

namespace roadtest {
namespace {

using namespace fuzz;

/// A batch is planned from the results of those before it, so the job count cannot change what is tried.
constexpr std::size_t batch_size = 32;
constexpr std::size_t survey_first = 96;
constexpr std::size_t pursuits_in_a_batch = 20;
constexpr std::size_t probes_in_a_batch = 8;

BatchRunner evaluator_of(const ScenarioTemplate& scenario, const ScenarioFuzzOptions& options) {
  const auto stopped = [&options] { return options.stop && options.stop(); };
  return [&scenario, &options, stopped](std::span<const Variation> variations) {
    if (options.evaluate) return stopped() ? std::vector<CaseResult>() : options.evaluate(variations);
    std::vector<std::optional<CaseResult>> slots(variations.size());
    parallel_in_order(variations.size(), options.jobs, [&](std::size_t i) {
      if (stopped()) return;
      slots[i] = run_case(scenario.vary(variations[i]));
      if (stopped()) slots[i].reset();  // The signal that stops the search may have ended an outside agent.
    });
    std::vector<CaseResult> results;
    for (std::size_t i = 0; i < slots.size() && slots[i]; ++i) results.push_back(std::move(*slots[i]));
    return results;
  };
}

/// One expectation: pursued until it fails, and probed from then on.
struct Target {
  Outcome expectation;
  Region region;
  Pursuit pursuit{};
  std::optional<Finding> finding{};
};

struct Trial {
  Point point;
  std::optional<std::size_t> probed_target{};
  std::size_t probed_axis = 0;
};

class Search {
 public:
  Search(const Subject& subject, const ScenarioFuzzOptions& options)
      : subject_(subject),
        options_(options),
        random_(Random::stream(options.seed, "search")),
        survey_(subject.space, Random::stream(options.seed, "survey")),
        report_{.space = subject.parts} {}

  ScenarioFuzzReport run() && {
    while (report_.samples.size() < options_.runs && run_batch(plan_batch())) {
      for (Target& target : targets_) target.pursuit.review();
      if (options_.on_progress) options_.on_progress(report_.samples.size(), findings_);
    }
    for (Target& target : targets_) {
      if (!target.finding) continue;
      target.finding->failures = target.region.size();
      target.finding->influences = target.region.influences();
      report_.findings.push_back(std::move(*target.finding));
    }
    std::ranges::stable_sort(report_.findings, {}, &Finding::first_run);
    return std::move(report_);
  }

 private:
  std::vector<Trial> plan_batch() {
    std::vector<std::size_t> pursued;
    std::vector<std::size_t> probed;
    for (std::size_t i = 0; i < targets_.size() && report_.samples.size() >= survey_first; ++i) {
      if (targets_[i].finding) {
        probed.push_back(i);
      } else if (targets_[i].pursuit.has_a_lead()) {
        pursued.push_back(i);
      }
    }
    std::vector<Trial> batch;
    for (std::size_t i = 0; i < pursuits_in_a_batch && !pursued.empty(); ++i) {
      const Target& target = targets_[pursued[random_.below(pursued.size())]];
      batch.push_back({target.pursuit.next(subject_.space, random_)});
    }
    for (std::size_t i = 0; i < probes_in_a_batch && !probed.empty(); ++i) {
      const std::size_t target = probed[random_.below(probed.size())];
      Region::Probe probe = targets_[target].region.next(random_);
      batch.push_back({std::move(probe.point), target, probe.axis});
    }
    while (batch.size() < batch_size) batch.push_back({survey_.next()});
    batch.resize(std::min(batch_size, options_.runs - report_.samples.size()));
    return batch;
  }

  /// False when the search was stopped.
  bool run_batch(const std::vector<Trial>& batch) {
    std::vector<Variation> variations;
    variations.reserve(batch.size());
    for (const Trial& trial : batch) variations.push_back(subject_.space.variation(trial.point));
    const std::vector<CaseResult> results = subject_.evaluate(variations);
    for (std::size_t i = 0; i < results.size() && !control_; ++i) {
      if (kind_of(results[i]) == SampleKind::passed) control_ = batch[i].point;
    }
    for (std::size_t i = 0; i < results.size(); ++i) learn(batch[i], results[i]);
    return results.size() == batch.size();
  }

  void learn(const Trial& trial, const CaseResult& result) {
    Sample& sample =
        report_.samples.emplace_back(Sample{trial.point.values, trial.point.seed, kind_of(result)});
    if (!report_.first_invalid) report_.first_invalid = result.error;
    if (sample.kind == SampleKind::invalid) return;
    if (trial.probed_target) {
      Target& target = targets_[*trial.probed_target];
      target.region.note(trial.probed_axis, failure_in(result, target.expectation) != nullptr);
    }
    if (sample.kind == SampleKind::untested) return;

    for (const Outcome& outcome : result.outcomes) {
      const std::optional<double> margin = outcome.verdict.margin;
      if (margin) sample.margin = std::min(sample.margin.value_or(*margin), *margin);
      if (is_fault(outcome)) {
        note_failure(trial.point, result, outcome);
      } else if (margin && outcome.verdict.passed) {
        target_of(outcome).pursuit.note(trial.point, *margin);
      }
    }
  }

  void note_failure(const Point& point, const CaseResult& result, const Outcome& failure) {
    Target& target = target_of(failure);
    target.region.add(point);
    if (target.finding) return;
    target.finding = shrink(subject_, point, result, failure, control_);
    target.finding->first_run = report_.samples.size();
    ++findings_;
    if (options_.on_finding) options_.on_finding(*target.finding);
  }

  Target& target_of(const Outcome& outcome) {
    const auto known = std::ranges::find_if(
        targets_, [&](const Target& target) { return same_expectation(target.expectation, outcome); });
    return known != targets_.end() ? *known : targets_.emplace_back(Target{outcome, Region(subject_.space)});
  }

  const Subject& subject_;
  const ScenarioFuzzOptions& options_;
  Random random_;
  Survey survey_;
  std::vector<Target> targets_;
  std::optional<Point> control_;
  std::size_t findings_ = 0;
  ScenarioFuzzReport report_;
};

}  // namespace

std::size_t ScenarioFuzzReport::count(SampleKind kind) const {
  return std::ranges::count(samples, kind, &Sample::kind);
}

ScenarioFuzzReport fuzz_scenario(const ScenarioTemplate& scenario, const ScenarioFuzzOptions& options) {
  const SearchSpace parts = scenario.space();
  const Subject subject{scenario, parts, Space(parts), evaluator_of(scenario, options)};
  ScenarioFuzzReport report = Search(subject, options).run();
  if (report.first_invalid && report.count(SampleKind::invalid) == report.samples.size()) {
    throw InputError(*report.first_invalid);
  }
  return report;
}

}  // namespace roadtest
