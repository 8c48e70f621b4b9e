#pragma once

#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "roadtest/dsl/options.hpp"
#include "roadtest/runner/case.hpp"
#include "roadtest/runner/place.hpp"
#include "roadtest/runner/scenario.hpp"
#include "roadtest/runner/town_cache.hpp"

/// From YAML and Lua to cases. The TownCache must outlive the cases that are made with it.
namespace roadtest {

/// The cases of some files, and of the folders' YAML and Lua files at any depth, save those whose name or
/// folder starts with `.` or `_`. A file that cannot be read gives one case, whose `build` throws why; so
/// does a folder with no scenario. Throws InputError for a `set` or an `agents` entry that suits no scenario.
std::vector<Case> load_suite(std::span<const std::filesystem::path> paths, TownCache& towns,
                             const LoadOptions& options = {});

/// The cases of one file. Throws InputError.
std::vector<Case> load_cases(const std::filesystem::path& file, TownCache& towns,
                             const LoadOptions& options = {});

/// The same for `text`, as if `file` held it.
std::vector<Case> parse_cases(std::string_view text, const std::filesystem::path& file, TownCache& towns,
                              const LoadOptions& options = {});

/// The town for a path, a name, or a generator in YAML such as `{grid: {blocks: [3, 3]}}`.
std::shared_ptr<const Town> find_town(const std::string& map, TownCache& towns);

/// A place in YAML, as the value of the option that messages then name.
Place parse_place(const std::string& option, std::string_view text, TownCache& towns);

/// What a file expects of Frames that come from elsewhere.
struct Expectations {
  CaseInfo info;
  Scenario scenario;  ///< Holds only what an Evaluator reads: the checks, the events and their interpreter.
  /// Loads the file's own map; empty when it names none.
  std::function<std::shared_ptr<const Town>()> town;
};

/// For each case of a scenario, or of a mapping with only `expect`. Any actor's name or role is accepted.
/// Throws InputError.
std::vector<Expectations> load_expectations(const std::filesystem::path& file, TownCache& towns,
                                            const LoadOptions& options = {});

}  // namespace roadtest
