#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "roadtest/runner/town.hpp"

/// For programs that write scenario files.
namespace roadtest {

/// A YAML value that a scenario reads as this very text.
std::string yaml_text(std::string_view text);

/// How `from_file` names `target`: relative where the two have a folder in common, so that they can be
/// committed together.
std::filesystem::path path_from(const std::filesystem::path& from_file, const std::filesystem::path& target);

/// The value of `map` by which a scenario in `file` finds this town.
std::string yaml_map(const Town& town, const std::filesystem::path& file);

/// `{road, lane, s}`.
std::string yaml_place(const Map& map, Waypoint at);

/// A scenario in YAML with an actor's agent changed as `--agent` changes it. Throws InputError.
std::string with_agent(std::string_view scenario, const std::string& actor, std::string_view agent);

/// Whether such an agent has a `to` or a `via`. Throws InputError.
bool names_a_goal(std::string_view agent);

}  // namespace roadtest
