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

/// Watches one run, on that run's thread. It may throw InputError, which makes the case an error.
class Observer {
 public:
  virtual ~Observer() = default;

  virtual void observe(const FrameContext& now) = 0;
  /// Called unless the case is an error.
  virtual void finish(const CaseResult& result) = 0;
};

/// Makes an observer, or null, for the case at `index`. The Scenario outlives the observer.
using ObserverFactory =
    std::function<std::unique_ptr<Observer>(std::size_t index, const CaseInfo&, const Scenario&)>;

/// Bad input is reported in the result, not thrown.
CaseResult run_case(const Case& test, std::span<const ObserverFactory> observers = {}, std::size_t index = 0);

/// Builds the case, places its actors and tries its expressions on the first Frame; starts no outside agent.
/// Gives the first fault.
std::optional<Diagnostic> check_case(const Case& test);

struct SuiteOptions {
  unsigned jobs = 0;  ///< 0 is one for each core. With 1, all runs on the calling thread.
  std::vector<ObserverFactory> observers{};
};

/// Runs cases in parallel, and hands over their results one at a time, in order.
void run_suite(std::span<const Case> cases, const SuiteOptions& options,
               const std::function<void(CaseResult)>& on_result);

}  // namespace roadtest
