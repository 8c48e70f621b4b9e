#pragma once

#include <memory>
#include <string>
#include <vector>

#include "roadtest/runner/scenario.hpp"
#include "roadtest/runner/town_cache.hpp"

namespace roadtest::carla {

/// The name under which CARLA loads the OpenDRIVE text that a client has sent.
inline constexpr const char* opendrive_map = "OpenDriveMap";

/// `Town02` for `/Game/Carla/Maps/Town02`. Any other name or path stays as it is.
std::string short_map_name(const std::string& name);

/// The name to tell a client that asked for `wanted` and got `town`. A layered town keeps its `_Opt`, though
/// it has the roads of the town without.
std::string map_name_for(const std::string& wanted, const Town& town);

/// The names that `towns` finds, sorted.
std::vector<std::string> available_maps(const TownCache& towns);

/// The scenario of a client's own world: a town with no actor in it, and CARLA's physics.
Scenario empty_scenario(std::shared_ptr<const Town> town);

}  // namespace roadtest::carla
