#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "document/node.hpp"
#include "roadtest/dsl/template.hpp"

namespace roadtest::dsl {

struct LuaFile;

/// One entry of `params`.
struct ParameterSpec {
  std::string name;
  std::vector<Node> values;  ///< The values that `roadtest run` sweeps; at least one.
  std::optional<ParameterRange> range{};
};

/// A scenario's parameters, sorted by name.
std::vector<ParameterSpec> read_parameters(const Node& scenario);

/// Warns of each parameter whose name is in no value, expression or function. `lua_file` holds the scenario's
/// functions, and is null if it has none.
void warn_of_unused_parameters(const Node& scenario, const LuaFile* lua_file, const LoadOptions& options);

/// Throws InputError if a `--set` value's unit does not match the values that the file declares.
void check_replacement(const ParameterSpec& declared, const Node& value);

/// What `params` must hold for a parameter to have just this value: a list would be swept.
Node only_value(Node value);

/// For one case: each parameter's index into its `ParameterSpec::values`.
using Choice = std::vector<std::size_t>;

/// Every combination of the parameters' values, the last parameter varying fastest. Throws InputError for too
/// many.
std::vector<Choice> sweep(std::span<const ParameterSpec> parameters, const Node& scenario);

std::vector<Parameter> values_of(std::span<const ParameterSpec> parameters, const Choice& choice);

/// The text without the first `$` of a leading `$$`.
std::string unescaped(std::string text);

/// Replaces each `$name` in the tree by that parameter's chosen value, and a leading `$$` by `$`.
void substitute(Node& node, std::span<const ParameterSpec> parameters, const Choice& choice);

}  // namespace roadtest::dsl
