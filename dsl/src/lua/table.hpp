#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "document/node.hpp"
#include "lua/sandbox.hpp"
#include "lua/scope.hpp"

namespace roadtest::dsl {

bool is_lua(const Source& source);

/// What a run needs to execute a Lua scenario file again, without reading the disk.
struct LuaFile {
  std::shared_ptr<const Source> source;
  Sandbox::Modules modules;                     ///< The modules that the file required while it loaded.
  std::vector<std::string> globals;             ///< The globals that were set once the file had run.
  std::vector<std::string> assigned_globals{};  ///< The globals that its code or a module's sets, sorted.
  Sandbox::Rewrites checked_code{};             ///< What a run executes for the file and those modules.
  std::vector<std::shared_ptr<const SyntaxTree>> code{};  ///< The file's and those modules'.
  std::vector<std::vector<Definition>> functions{};       ///< Each scenario's, by `Node::function`.
};

/// The scenarios of one source, before `extends` and parameters are applied.
struct ScenarioTrees {
  std::vector<Node> trees;  ///< `Node::function` numbers each tree's functions from 0, depth first.
  std::shared_ptr<const LuaFile> lua_file{};  ///< Null unless the trees came from a Lua file.
};

/// Runs a Lua file, which must return a scenario's table or a list of them. Throws InputError.
ScenarioTrees read_lua(const std::shared_ptr<const Source>& source, const InputFiles& files);

/// Runs `file` in `sandbox`. Returns the registry keys of one scenario's functions, by `Node::function`.
std::vector<int> load_functions(Sandbox& sandbox, const LuaFile& file, std::size_t scenario);

}  // namespace roadtest::dsl
