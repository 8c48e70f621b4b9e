#include "roadtest/runner/evaluator.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "roadtest/runner/scenario.hpp"

namespace roadtest {
namespace {

Outcome failed_action(const ActionFailed& failure, const std::vector<EventSpec>& events,
                      const Moment& moment) {
  const auto spec = std::ranges::find(events, failure.event, &EventSpec::name);
  return {.kind = "event",
          .source = spec != events.end() ? spec->source : SourcePosition{},
          .verdict = {.passed = false,
                      .message =
                          fmt::format("\"{}\" could not be carried out: {}", failure.event, failure.reason),
                      .moment = moment,
                      .untested = true},
          .event = failure.event,
          .action_error = failure.reason};
}

Outcome never_fired(const EventSpec& event, const Moment& end) {
  return {.kind = "event",
          .source = event.source,
          .verdict = {.passed = false,
                      .message =
                          fmt::format("\"{}\" never fired: {} did not hold before the last tick, at {:.2f} s",
                                      event.name, event.when.text, end.time),
                      .moment = end,
                      .untested = true},
          .event = event.name};
}

/// The outcome of a check that writes a snapshot, unless the rest of the run passes.
Outcome not_written(const Check& check) {
  return {.kind = check.kind,
          .source = check.source,
          .verdict = {.passed = false,
                      .message = fmt::format("{} was not written, because the run failed", check.writes),
                      .untested = true}};
}

}  // namespace

Evaluator::Evaluator(const Scenario& scenario, const OracleContext& context)
    : scenario_(&scenario), judges_events_(context.channels.plans) {
  if (scenario.interpreter) interpreter_ = scenario.interpreter(context);
  for (const Check& check : scenario.checks)
    expectations_.emplace_back(with_source_location(check.source, [&] { return check.make(context); }));
  for (const EventSpec& event : scenario.events) waiting_events_.push_back(&event);
}

FrameContext Evaluator::context(const Frame& frame) {
  return {.frame = frame, .interpreter = interpreter_.get(), .lanes = &lanes_};
}

void Evaluator::observe(const Frame& frame) {
  // An action or an agent fails while it responds to one Frame, and the failure is an event in the next.
  for (const Event& event : frame.events) record(event, latest_);
  if (!start_time_) start_time_ = frame.time;
  latest_.tick = frame.tick;
  latest_.time = frame.time;
  hash_.add(frame);
  // No agent drove the step to a Frame that reports its failure, so that Frame is not judged.
  if (!failed_agents_.empty()) return;

  if (interpreter_) interpreter_->observe(frame);
  const FrameContext now = context(frame);
  for (std::size_t i = 0; i < expectations_.size(); ++i)
    with_source_location(scenario_->checks[i].source, [&] { expectations_[i]->observe(now); });
  end_condition_holds_ = scenario_->end_when && holds(*scenario_->end_when, now);
}

std::span<const EventSpec* const> Evaluator::due_events(const Frame& frame) {
  due_events_.clear();
  std::erase_if(waiting_events_, [&](const EventSpec* event) {
    const bool due = holds(event->when, context(frame));
    if (due) due_events_.push_back(event);
    return due;
  });
  return due_events_;
}

void Evaluator::record(const Event& event, const Moment& cause) {
  if (const auto* fired = std::get_if<Fired>(&event.what)) {
    triggered_events_.insert(fired->name);
  } else if (const auto* action = std::get_if<ActionFailed>(&event.what)) {
    triggered_events_.insert(action->event);
    failed_actions_.push_back(failed_action(*action, scenario_->events, cause));
  } else if (const auto* agent = std::get_if<AgentFailed>(&event.what)) {
    failed_agents_.push_back(
        {.kind = "agent", .verdict = {.passed = false, .message = agent->reason, .moment = cause}});
  }
}

bool Evaluator::has_ended() const {
  if (!failed_agents_.empty() || end_condition_holds_) return true;
  const auto has_ended = [](const ValuePtr<Expectation>& expectation) { return expectation->has_ended(); };
  return !expectations_.empty() && std::ranges::all_of(expectations_, has_ended) &&
         std::ranges::all_of(scenario_->events, &EventSpec::optional);
}

CaseResult Evaluator::conclude(const Frame& last, CaseInfo info) {
  std::vector<Outcome> outcomes = failed_agents_;
  conclude_checks(last, outcomes);
  if (failed_agents_.empty()) conclude_events(last, outcomes);

  // Concluding a check that writes a snapshot replaces the file, which only an otherwise passing run may do.
  const std::vector<Check>& checks = scenario_->checks;
  const auto snapshots =
      std::ranges::count_if(checks, [](const Check& check) { return !check.writes.empty(); });
  const auto failures =
      std::ranges::count_if(outcomes, [](const Outcome& outcome) { return !outcome.verdict.passed; });
  if (failed_agents_.empty() && failures == snapshots) {
    for (std::size_t i = 0; i < checks.size(); ++i) {
      if (checks[i].writes.empty()) continue;
      outcomes[i].verdict =
          with_source_location(checks[i].source, [&] { return expectations_[i]->conclude(context(last)); });
    }
  }
  for (Outcome& outcome : outcomes) {
    if (outcome.source.file.empty()) outcome.source.file = info.file;
  }
  return {.info = std::move(info),
          .ticks = last.tick,
          .time = last.time - start_time_.value_or(0),
          .trace_hash = hash_.text(),
          .outcomes = std::move(outcomes)};
}

void Evaluator::conclude_checks(const Frame& last, std::vector<Outcome>& outcomes) {
  const FrameContext end = context(last);
  for (std::size_t i = 0; i < expectations_.size(); ++i) {
    if (!failed_agents_.empty() && !expectations_[i]->judges_partial_runs()) continue;
    const Check& check = scenario_->checks[i];
    if (!check.writes.empty()) {
      outcomes.push_back(not_written(check));
      continue;
    }
    outcomes.push_back({check.kind, check.source,
                        with_source_location(check.source, [&] { return expectations_[i]->conclude(end); })});
  }
}

void Evaluator::conclude_events(const Frame& last, std::vector<Outcome>& outcomes) const {
  for (const EventSpec& event : scenario_->events) {
    if (judges_events_ && !event.optional && !triggered_events_.contains(event.name))
      outcomes.push_back(never_fired(event, {.tick = last.tick, .time = last.time}));
  }
  outcomes.insert(outcomes.end(), failed_actions_.begin(), failed_actions_.end());
}

}  // namespace roadtest
