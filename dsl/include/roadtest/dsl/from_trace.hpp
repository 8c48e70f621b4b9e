#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "roadtest/runner/town.hpp"

namespace roadtest {

struct Reenactment {
  std::filesystem::path trace;  ///< A stored trace, a CARLA recording or a CSV log.
  std::filesystem::path file;   ///< Where the scenario will be saved.
  std::string map;              ///< The value of its `map`, in YAML.
  /// The name or role of the vehicle to hand over. By default `hero`, `ego`, `ego_vehicle` or the only one.
  std::string hero{};
  std::optional<double> from{};  ///< The trace's times; by default, all in which the hero is on the road.
  std::optional<double> to{};
};

struct ReenactedScenario {
  std::string yaml;
  std::string hero;  ///< Its name there.
};

/// A scenario in which the others and the lights follow a trace, and the autopilot takes the hero's place,
/// its top speed and its way through the junctions. Throws InputError.
ReenactedScenario scenario_from_trace(const Reenactment& options, const Map& map);

}  // namespace roadtest
