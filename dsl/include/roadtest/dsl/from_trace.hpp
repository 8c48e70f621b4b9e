#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "roadtest/dsl/compose.hpp"

namespace roadtest {

struct FromTraceOptions {
  std::filesystem::path trace;  ///< A stored trace, a CARLA recording or a CSV log.
  std::filesystem::path file;   ///< Where the scenario will be saved.
  ScenarioNode map;             ///< The value of the scenario's `map` key.
  /// The name or role of the vehicle that the agent will drive. By default `hero`, `ego`, `ego_vehicle` or
  /// the trace's only vehicle.
  std::string hero{};
  /// The part of the trace to keep, in its own seconds. By default, all the time that the hero is on the
  /// road.
  std::optional<double> from{};
  std::optional<double> to{};
};

struct ScenarioFromTrace {
  ScenarioNode scenario;
  std::string hero;  ///< The hero's actor name in the scenario.
};

/// A scenario in which the autopilot drives the hero, with its recorded start, top speed and turns, while the
/// other actors and the lights replay the trace. Throws InputError.
ScenarioFromTrace scenario_from_trace(const FromTraceOptions& options, const Map& map);

}  // namespace roadtest
