#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "roadtest/dsl/options.hpp"
#include "roadtest/runner/case.hpp"
#include "roadtest/runner/place.hpp"
#include "roadtest/runner/scenario.hpp"
#include "roadtest/runner/town_cache.hpp"

/// Loads cases from YAML, Lua and OpenSCENARIO files. The TownCache must outlive the cases that are made with
/// it.
namespace roadtest {

/// The cases of the given files, and of the scenario files under the given folders, skipping catalogs and
/// names that start with `.` or `_`. An unreadable file, or a folder with no scenario, gives one case whose
/// `build` throws the error. Throws InputError for a `set` or an `agents` entry that applies to no scenario.
std::vector<Case> load_suite(std::span<const std::filesystem::path> paths, TownCache& towns,
                             const LoadOptions& options = {});

/// The cases of one file. Throws InputError.
std::vector<Case> load_cases(const std::filesystem::path& file, TownCache& towns,
                             const LoadOptions& options = {});

/// The cases in `text`, read as if it were the content of `file`. Throws InputError.
std::vector<Case> parse_cases(std::string_view text, const std::filesystem::path& file, TownCache& towns,
                              const LoadOptions& options = {});

/// True if the file, whatever its name, holds YAML or JSON with a scenario's `expect` or `extends` key.
bool holds_yaml_scenario(const std::filesystem::path& file);

/// The town for a path, a name, or a generator in YAML such as `{grid: {blocks: [3, 3]}}`.
std::shared_ptr<const Town> find_town(const std::string& map, TownCache& towns);

/// Parses a place written in YAML on the command line. Error messages name `option`.
Place parse_place(const std::string& option, std::string_view text, TownCache& towns);

/// The seconds of a time such as `0.5` or `500 ms`. Empty for any other text.
std::optional<double> parse_seconds(std::string_view text);

/// One case's expectations, for judging a stored trace instead of a run.
struct Expectations {
  CaseInfo info;
  Scenario scenario;  ///< Holds only what an Evaluator reads: the checks, the events and their interpreter.
  /// Loads the map that the scenario names. Empty if the scenario names no map.
  std::function<std::shared_ptr<const Town>()> town;
};

/// The expectations of each case in a scenario file, or in a file with only `expect`. They may name any actor
/// or role. Throws InputError.
std::vector<Expectations> load_expectations(const std::filesystem::path& file, TownCache& towns,
                                            const LoadOptions& options = {});

}  // namespace roadtest
