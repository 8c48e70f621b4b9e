#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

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
  bool reported_when_held = true;
  std::string writes{};  ///< The file that judging replaces, if any.
};

/// How one check came out.
struct Outcome {
  std::string kind;
  SourcePosition source;
  Verdict verdict;
};

/// Puts checks to Frames, wherever those come from. An InputError from it points at the check's source.
class Evaluator {
 public:
  /// The checks and the context's town must outlive the evaluator.
  Evaluator(std::span<const Check> checks, const OracleContext& context);

  void observe(const Frame& frame);
  bool has_ended() const;
  /// In the order of the checks.
  std::vector<Outcome> conclude(const Frame& last);

 private:
  std::span<const Check> checks_;
  std::vector<std::unique_ptr<Expectation>> expectations_;
};

}  // namespace roadtest
