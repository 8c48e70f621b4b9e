#pragma once

#include <optional>
#include <string>

#include "roadtest/base/diagnostic.hpp"
#include "roadtest/model/expectation.hpp"
#include "roadtest/model/expression.hpp"

namespace roadtest {

/// The value that a check keeps within bounds, for a plot.
struct Gauge {
  Measure value;
  std::optional<double> above{};
  std::optional<double> below{};
};

/// One expectation of a scenario.
struct Check {
  std::string kind;
  ExpectationFactory make;
  SourcePosition source{};
  std::optional<Gauge> gauge{};
  std::string writes{};  ///< The file that judging replaces, if any.
};

/// The verdict on one check, on an event that did not fire (kind `event`) or on an agent that failed
/// (`agent`).
struct Outcome {
  std::string kind;
  SourcePosition source;
  Verdict verdict;
  std::string event{};  ///< For kind `event`: the event's name.
  std::string
      action_error{};  ///< For kind `event`: why its action failed; empty if its condition never held.
};

}  // namespace roadtest
