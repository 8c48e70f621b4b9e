#pragma once

#include <memory>

#include "roadtest/base/value_ptr.hpp"
#include "roadtest/runner/case.hpp"
#include "roadtest/runner/scenario.hpp"

namespace roadtest {

class ActorManager;

/// Bad input that shows only once the actors have been placed, such as an expression that raises an error.
class RunError : public InputError {
 public:
  using InputError::InputError;
};

/// All that changes while a scenario runs: the world, what moves each actor, the events and the expectations.
///
///     Run run(scenario);
///     while (!run.over()) run.step();
///     const CaseResult result = run.conclude();
///
/// A copy goes on independently, on any thread, and gives the Frames that the original would.
class Run {
 public:
  /// Places the actors, plans their routes and judges Frame 0. Throws InputError for what cannot be placed.
  explicit Run(std::shared_ptr<const Scenario> scenario);
  explicit Run(Scenario scenario) : Run(std::make_shared<const Scenario>(std::move(scenario))) {}
  /// Throws InputError if the state cannot be copied: the run has an outside agent or a Lua function, is
  /// updating a trace, or is reading a trace that has changed since.
  Run(const Run& other);
  Run(Run&& other) noexcept;
  Run& operator=(const Run& other);
  Run& operator=(Run&& other) noexcept;
  ~Run();

  const Scenario& scenario() const;
  const Frame& frame() const;
  /// The present Frame, in the form that the scenario's expressions and observers take.
  FrameContext context();
  /// Between steps, a caller may add and remove actors, and drive any actor that has no agent.
  ActorManager& actors();

  /// True once the run has ended, for one of the reasons of RunEnd, or a step has failed.
  bool over() const;

  /// Fires the events that are due, moves the actors by one tick and judges the new Frame. An action or an
  /// agent that fails becomes an event in that Frame. Throws InputError when an expression cannot be
  /// evaluated, and AgentFailure when an agent had already failed before this step.
  void step();

  /// The verdicts on the Frames so far, or the error that a step threw. No step may follow.
  CaseResult conclude(CaseInfo info = {});

 private:
  struct State;

  ValuePtr<State> state_;  ///< On the heap, because an outside agent may keep the ActorManager's address.
};

}  // namespace roadtest
