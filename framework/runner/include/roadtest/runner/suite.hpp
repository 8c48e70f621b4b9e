#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "roadtest/model/frame_context.hpp"
#include "roadtest/runner/case.hpp"

namespace roadtest {

/// Receives each Frame of one run, on that run's thread. An InputError from an observer makes the case an
/// error.
class Observer {
 public:
  virtual ~Observer() = default;

  virtual void observe(const FrameContext& now) = 0;
  /// Called after the last Frame, unless the case is an error.
  virtual void finish(const CaseResult& result) = 0;
};

/// Makes an observer for the case at `index`, or returns null. The Scenario outlives the observer.
using ObserverFactory =
    std::function<std::unique_ptr<Observer>(std::size_t index, const CaseInfo&, const Scenario&)>;

/// Runs one case to its end. Bad input is reported in the result, not thrown.
CaseResult run_case(const Case& test, std::span<const ObserverFactory> observers = {}, std::size_t index = 0);

/// Builds the case, places its actors and tries its expressions on the first Frame; starts no outside agent.
/// Returns the first error in its input.
std::optional<Diagnostic> check_case(const Case& test);

struct SuiteOptions {
  unsigned jobs = 0;  ///< The number of threads: 0 is one for each core, and 1 is the calling thread.
  std::vector<ObserverFactory> observers{};
};

/// Runs cases in parallel, and hands over their results one at a time, in order.
void run_suite(std::span<const Case> cases, const SuiteOptions& options,
               const std::function<void(CaseResult)>& on_result);

}  // namespace roadtest
