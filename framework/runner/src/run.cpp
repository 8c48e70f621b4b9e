#include "roadtest/runner/run.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <utility>

#include "roadtest/runner/parallel.hpp"
#include "roadtest/runner/simulation.hpp"
#include "roadtest/trace/hash.hpp"

namespace roadtest {
namespace {

using Observers = std::vector<std::unique_ptr<Observer>>;

std::vector<Check> all_checks(const Scenario& scenario) {
  std::vector<Check> checks = scenario.checks;
  std::ranges::move(checks_of(scenario.events), std::back_inserter(checks));
  return checks;
}

/// A misfire says why its event did not fire, so it takes the place of the check that only saw so.
void add_misfires(const std::vector<Outcome>& misfires, std::vector<Outcome>& outcomes) {
  for (const Outcome& misfire : misfires) {
    std::erase_if(outcomes, [&](const Outcome& outcome) {
      return outcome.kind == misfire.kind && outcome.source == misfire.source;
    });
  }
  outcomes.insert(outcomes.end(), misfires.begin(), misfires.end());
}

void play(const Scenario& scenario, const Observers& observers, CaseResult& result) {
  const std::vector<Check> checks = all_checks(scenario);
  Evaluator evaluator(checks, {.town = *scenario.town});
  TraceHash hash;
  try {
    Simulation simulation(scenario);
    for (const Frame& frame = simulation.frame();; simulation.step()) {
      result.ticks = frame.tick;
      result.time = frame.time;
      hash.add(frame);
      evaluator.observe(frame);
      for (const auto& observer : observers) observer->observe({frame});
      if (simulation.over() || evaluator.has_ended()) break;
    }
    result.outcomes = evaluator.conclude(simulation.frame());
    add_misfires(simulation.misfires(), result.outcomes);
  } catch (const AgentFailure& failure) {
    const Moment moment{.tick = result.ticks, .time = result.time};
    result.outcomes = {{"agent", {.file = result.info.file}, {false, failure.what(), moment}}};
  }
  result.trace_hash = hash.text();
}

/// Runs `work`, and gives the bad input that stopped it.
template <class Work>
std::optional<Diagnostic> fault_of(const CaseInfo& info, const Work& work) {
  try {
    with_source_location({.file = info.file}, work);
    return std::nullopt;
  } catch (const InputError& error) {
    return error.diagnostic();
  }
}

void leave_out_outside_agents(Scenario& scenario) {
  for (ActorSpec& actor : scenario.actors) {
    if (!actor.agent || !std::holds_alternative<AgentFactory>(actor.agent->driver)) continue;
    actor.agent->driver = [](World& /*world*/, const AgentContext& /*context*/) {
      return std::unique_ptr<Agent>();
    };
  }
}

}  // namespace

std::string_view name(CaseStatus status) {
  return std::array{"passed", "failed", "error"}.at(index_of(status));
}

CaseStatus CaseResult::status() const {
  if (error) return CaseStatus::error;
  const bool held =
      std::ranges::all_of(outcomes, [](const Outcome& outcome) { return outcome.verdict.passed; });
  return held ? CaseStatus::passed : CaseStatus::failed;
}

CaseResult run_case(const Case& test, std::span<const ObserverFactory> observers, std::size_t index) {
  const auto started = std::chrono::steady_clock::now();
  CaseResult result{.info = test.info};
  result.error = fault_of(test.info, [&] {
    const Scenario scenario = test.build();
    Observers watching;
    for (const ObserverFactory& make : observers) {
      if (auto observer = make(index, test.info, scenario)) watching.push_back(std::move(observer));
    }
    play(scenario, watching, result);
    for (const auto& observer : watching) observer->finish(result);
  });
  result.wall_seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - started).count();
  return result;
}

std::optional<Diagnostic> check_case(const Case& test) {
  return fault_of(test.info, [&] {
    Scenario scenario = test.build();
    leave_out_outside_agents(scenario);
    Evaluator evaluator(scenario.checks, {.town = *scenario.town});
    const Simulation simulation(scenario);
    evaluator.observe(simulation.frame());
    if (scenario.end_when) holds(*scenario.end_when, {simulation.frame()});
    for (const EventSpec& event : scenario.events) holds(event.when, {simulation.frame()});
  });
}

void run_suite(std::span<const Case> cases, const SuiteOptions& options,
               const std::function<void(CaseResult)>& on_result) {
  std::vector<std::unique_ptr<CaseResult>> results(cases.size());
  parallel_in_order(
      cases.size(), options.jobs,
      [&](std::size_t i) {
        results[i] = std::make_unique<CaseResult>(run_case(cases[i], options.observers, i));
      },
      [&](std::size_t i) { on_result(std::move(*std::exchange(results[i], nullptr))); });
}

}  // namespace roadtest
