#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "roadtest/runner/check.hpp"

namespace roadtest {

struct Scenario;

/// The value that a parameter has in one case.
struct Parameter {
  std::string name;
  std::variant<double, bool, std::string> value;  ///< A number is in metres, seconds, m/s or degrees.
  std::string text;                               ///< As `--set` takes it: `30 km/h`.
  bool swept = false;                             ///< Whether the scenario's other cases have other values.
};

/// What tells one case from another.
struct CaseInfo {
  std::string name;      ///< The scenario's, and then the swept parameters: `cut-in (gap=8 m)`.
  std::string scenario;  ///< Without those.
  std::string file;
  std::vector<std::string> tags;
  std::vector<Parameter> parameters;  ///< In order of name.
  std::uint64_t seed = 1;
  std::string rerun;  ///< A shell command that runs it alone; may be empty.
};

/// One scenario, with one value for each parameter.
struct Case {
  CaseInfo info;
  /// Makes a fresh Scenario, on any thread. Throws InputError.
  std::function<Scenario()> build;
  bool readable = true;      ///< False for the stand-in of a file that could not be read.
  std::size_t position = 0;  ///< Among the cases of its file.
};

enum class CaseStatus : std::uint8_t { passed, failed, error };

std::string_view name(CaseStatus status);

struct CaseResult {
  CaseInfo info;
  std::int64_t ticks = 0;
  double time = 0;  ///< Simulated.
  std::string trace_hash;
  /// One for each check, in order, and then the events that did not fire. When an outside agent failed, an
  /// outcome of kind `agent` comes first, and the checks that need a whole run are left out.
  std::vector<Outcome> outcomes;
  std::optional<Diagnostic> error;  ///< The bad input that kept it from a verdict.
  double wall_seconds = 0;

  CaseStatus status() const;
};

}  // namespace roadtest
