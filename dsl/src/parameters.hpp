#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "computed/parameter_expression.hpp"
#include "document/node.hpp"
#include "roadtest/dsl/template.hpp"

namespace roadtest::dsl {

struct LuaFile;

/// The parameter that holds the name of a case's site.
inline const std::string site_parameter = "site";
/// Its value while no site is chosen, as when a log is judged.
inline const std::string any_site = "any";

/// What one of a parameter's values means in an expression.
using ParameterDefinition = std::variant<Operand, ParameterExpression>;

/// One entry of `params`.
struct ParameterSpec {
  std::string name;
  std::vector<Node> values;  ///< The values that `roadtest run` sweeps; at least one.
  std::optional<ParameterRange> range{};
  std::vector<ParameterDefinition> definitions{};  ///< One for each of `values`.
  /// True for one of an OpenSCENARIO file, whose name and values are by that standard's rules.
  bool is_foreign = false;
  bool is_swept_in_sets = false;    ///< True if the value sets of that file's distribution vary it.
  std::vector<std::size_t> sets{};  ///< If it stands for an axis of such sets: the set of each value.
  bool is_site = false;             ///< True if its values name the sites of the scenario's `site`.
};

/// A scenario's parameters, sorted by name. Throws InputError, also if one is computed from itself.
std::vector<ParameterSpec> read_parameters(const Node& scenario,
                                           const std::function<bool(std::string_view)>& is_foreign = {});

/// Null if there is no parameter of that name.
const ParameterSpec* find_parameter(std::span<const ParameterSpec> parameters, std::string_view name);

[[noreturn]] void refuse_unknown_parameter(const std::string& name, const Origin& origin,
                                           std::span<const ParameterSpec> parameters);

/// Throws InputError if the expression names anything but a parameter.
void require_parameters(const ParameterExpression& expression, std::span<const ParameterSpec> parameters);

/// True if a value or an expression of the scenario, or the Lua file if there is one, reads the parameter.
bool uses_parameter(const Node& scenario, const LuaFile* lua_file, std::string_view name);

/// Warns of each parameter whose name is in no value, expression or function. `lua_file` holds the scenario's
/// functions, and is null if it has none.
void warn_of_unused_parameters(const Node& scenario, std::span<const ParameterSpec> parameters,
                               const LuaFile* lua_file, const LoadOptions& options);

/// Throws InputError if a `--set` value's unit does not match the values that the file declares.
void check_replacement(const ParameterSpec& declared, const Node& value);

/// What `params` must hold for a parameter to have just this value: a list would be swept.
Node only_value(Node value);

/// For one case: each parameter's index into its `ParameterSpec::values`.
using Choice = std::vector<std::size_t>;

}  // namespace roadtest::dsl
