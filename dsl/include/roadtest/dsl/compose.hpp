#pragma once

#include <concepts>
#include <filesystem>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "roadtest/dsl/options.hpp"
#include "roadtest/runner/case.hpp"
#include "roadtest/runner/town_cache.hpp"

/// For programs that generate scenarios: build the tree that a YAML file would hold, then run it or save it.
namespace roadtest {

namespace dsl {
struct Node;
}

/// A scenario, or one value in it. Braces make a mapping, which keeps the order of its keys:
///
///     ScenarioNode ego{{"at", {{"spawn_point", 3}}}, {"speed", number_node(30, "km/h")}};
class ScenarioNode {
 public:
  /// YAML's null.
  ScenarioNode();
  /// Literal text: it is never read as a reference to a parameter, such as `$speed`.
  ScenarioNode(std::string_view text);
  ScenarioNode(const std::string& text) : ScenarioNode(std::string_view(text)) {}
  ScenarioNode(const char* text) : ScenarioNode(std::string_view(text)) {}
  /// A whole number or a boolean.
  template <std::integral Whole>
  ScenarioNode(Whole value)
      : ScenarioNode(
            unquoted(std::same_as<Whole, bool> ? (value ? "true" : "false") : std::to_string(value))) {}
  ScenarioNode(std::initializer_list<std::pair<std::string, ScenarioNode>> entries);
  explicit ScenarioNode(dsl::Node tree);

  static ScenarioNode list(const std::vector<ScenarioNode>& items);

  /// Replaces the value of a key of this mapping, or adds the key at the end.
  void set(const std::string& key, const ScenarioNode& value);

  const dsl::Node& tree() const { return *tree_; }

 private:
  static ScenarioNode unquoted(std::string text);

  std::shared_ptr<const dsl::Node> tree_;
};

/// An exact number, with a unit such as `km/h` or none.
ScenarioNode number_node(double value, std::string_view unit = "");

/// A number rounded to `decimals` places, which keeps a saved file readable.
ScenarioNode rounded_node(double value, int decimals, std::string_view unit = "");

/// The place `{road, lane, s}`, to the nearest millimetre.
ScenarioNode place_node(const Map& map, Waypoint at);

/// The value of `map` by which a scenario in `file` finds this town.
ScenarioNode map_node(const Town& town, const std::filesystem::path& file);

/// The path by which `from_file` names `target`: relative where the two have a folder in common, so that they
/// can be committed together.
std::filesystem::path path_from(const std::filesystem::path& from_file, const std::filesystem::path& target);

/// The scenario with one actor's agent changed as `make_cases` changes it. `agent` is YAML, whose paths keep
/// their meaning when the scenario is saved in `file`. Throws InputError.
ScenarioNode with_agent(const ScenarioNode& scenario, const std::string& actor, std::string_view agent,
                        const std::filesystem::path& file);

/// The same `set` and `agents`, but naming their programs and files from any folder. Throws InputError.
LoadOptions with_absolute_paths(LoadOptions options);

/// True if the agent, given in YAML, has the key `to` or `via`. Throws InputError.
bool names_a_goal(std::string_view agent);

/// The cases of a generated scenario, as if the YAML file `file` held it. Its errors and outcomes are located
/// by key path, such as `actors.ego.at`. A generator's agents are placeholders, so `options.agents` keep only
/// a speed that they state. The TownCache must outlive the cases. Throws InputError.
std::vector<Case> make_cases(const ScenarioNode& scenario, const std::filesystem::path& file,
                             TownCache& towns, const LoadOptions& options = {});

/// A scenario file that runs exactly as the tree does.
std::string to_yaml(const ScenarioNode& scenario);

/// Converts a key path from `make_cases` into its line and column in `to_yaml(scenario)`. Any other position
/// is returned unchanged.
SourcePosition position_in_yaml(const ScenarioNode& scenario, const SourcePosition& where);

}  // namespace roadtest
