#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "roadtest/dsl/options.hpp"
#include "roadtest/runner/case.hpp"
#include "roadtest/runner/scenario.hpp"
#include "roadtest/runner/town_cache.hpp"
#include "roadtest/sites/site.hpp"

namespace roadtest::dsl {

class Compiler;
struct LuaFile;

namespace openscenario {
struct Permutation;
}

/// What is known of an actor before its mapping is decoded.
struct DeclaredActor {
  std::optional<ActorKind> kind{};  ///< Unknown when the name is a role in a replayed recording.
  bool has_agent = false;
};

/// The inputs of decoding one case, and what the decoding has found so far.
struct Context {
  TownCache& towns;
  const LoadOptions& options;
  const CaseInfo& info;
  std::filesystem::path folder;             ///< The folder of the scenario's file.
  std::shared_ptr<const LuaFile> lua_file;  ///< The file that defines the tree's functions, if it has any.
  std::size_t scenario_in_file = 0;         ///< The scenario's index in the list that `lua_file` returns.
  /// The OpenSCENARIO file that the tree stands for or extends, if there is one.
  std::shared_ptr<const openscenario::Permutation> permutation{};
  bool gives_warnings = false;  ///< Set for the one decoding that is done while the file loads.

  std::shared_ptr<const Town> town{};
  std::shared_ptr<const Site> site{};  ///< Null unless the scenario has a `site`.
  Quirks quirks{};
  double step = Scenario{}.step;
  std::map<std::string, DeclaredActor, std::less<>> actors{};
  std::vector<std::string> events{};  ///< The events' names, in the file's order.
  bool any_actor = false;             ///< Accept any actor's name, because the Frames come from a trace.
  std::set<std::string> integer_parameters{};  ///< The parameters that are used where an integer is required.
  bool runs_programs = false;                  ///< Whether the scenario has a `process` or `python` agent.
  bool inside_fails = false;                   ///< Set while the expectation inside a `fails` is decoded.
  std::shared_ptr<Compiler> compiler{};        ///< Null until the first expression or hook is decoded.
};

}  // namespace roadtest::dsl
