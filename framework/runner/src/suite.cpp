#include "roadtest/runner/suite.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <utility>

#include "roadtest/runner/parallel.hpp"
#include "roadtest/runner/run.hpp"

namespace roadtest {
namespace {

/// Runs `work`, and returns the diagnostic of any InputError that it throws.
template <class Work>
std::optional<Diagnostic> input_error_of(const CaseInfo& info, const Work& work) {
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
  return std::array{"passed", "failed", "error", "skipped"}.at(index_of(status));
}

CaseStatus CaseResult::status() const {
  if (error) return CaseStatus::error;
  if (!info.skip_reason.empty()) return CaseStatus::skipped;
  const bool held =
      std::ranges::all_of(outcomes, [](const Outcome& outcome) { return outcome.verdict.passed; });
  return held ? CaseStatus::passed : CaseStatus::failed;
}

CaseResult run_case(const Case& test, std::span<const ObserverFactory> observers, std::size_t index) {
  const auto started = std::chrono::steady_clock::now();
  CaseResult result{.info = test.info};
  if (!test.info.skip_reason.empty()) return result;
  const std::optional<Diagnostic> error = input_error_of(test.info, [&] {
    const auto scenario = std::make_shared<const Scenario>(test.build());
    std::vector<std::unique_ptr<Observer>> watching;
    for (const ObserverFactory& make : observers) {
      if (auto observer = make(index, test.info, *scenario)) watching.push_back(std::move(observer));
    }
    try {
      Run run(scenario);
      for (;; run.step()) {
        for (const auto& observer : watching) observer->observe(run.context());
        if (run.over()) break;
      }
      result = run.conclude(test.info);
    } catch (const RunError&) {
      result.ended = RunEnd::error;
      throw;
    }
    if (result.error) return;
    for (const auto& observer : watching) observer->finish(result);
  });
  if (error) result.error = error;
  result.wall_seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - started).count();
  return result;
}

std::optional<Diagnostic> check_case(const Case& test) {
  return input_error_of(test.info, [&] {
    Scenario scenario = test.build();
    leave_out_outside_agents(scenario);
    Run run(std::move(scenario));
    for (const EventSpec& event : run.scenario().events) holds(event.when, run.context());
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
