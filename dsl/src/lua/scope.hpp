#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "lua/syntax.hpp"
#include "roadtest/runner/case.hpp"

namespace roadtest::dsl {

using Constant = decltype(Parameter::value);

/// The source of an expression, or of a function of a Lua file.
struct Definition {
  std::shared_ptr<const SyntaxTree> tree{};
  const Syntax* function = nullptr;  ///< Null for a function of Lua's own libraries.
  /// The outer locals that the function uses, with their values if those are numbers, booleans or text.
  std::map<std::string, std::optional<Constant>, std::less<>> upvalues{};
};

/// What a case's global names stand for.
struct Globals {
  std::span<const std::string> assigned{};  ///< The globals that its Lua file or a module sets, sorted.
  std::span<const std::shared_ptr<const SyntaxTree>> files{};  ///< Its Lua file and the modules.
  std::span<const Parameter> parameters{};
  std::function<bool(std::string_view)> is_actor = [](std::string_view /*name*/) { return false; };
};

enum class ValueType { unknown, number, text, boolean, actor };

/// A function of roadtest or of Lua's libraries that has no side effects.
struct PureFunction {
  std::string_view name;
  ValueType result;
  std::size_t most_arguments;
  std::size_t actors = 0;  ///< How many of the first arguments are actors.
};

/// What is certain, before a run, about the names and values in one Definition.
class Scope {
 public:
  /// Both arguments must outlive the scope.
  Scope(const Definition& definition, const Globals& globals);

  const Definition& definition() const { return definition_; }
  const SyntaxTree& tree() const { return *definition_.tree; }
  /// The nodes of the function, and of those that it names in its own file.
  std::span<const Syntax* const> code() const { return code_; }

  ValueType type_of(const Syntax& expression) const;
  /// The value of a literal, of a parameter, or of a local that never changes.
  std::optional<Constant> constant(const Syntax& expression) const;
  const Parameter* parameter(const Syntax& name) const;
  /// The function that a call calls; null for any other node, or any other function.
  const PureFunction* pure_callee(const Syntax& call) const;
  /// The user's functions that a call may call; none if they are not all known. `helpers.gap(a)` may call any
  /// function that the file or a module stores in a field called `gap`.
  std::vector<Definition> user_callees(const Syntax& call,
                                       const std::shared_ptr<const SyntaxTree>& tree) const;
  bool is_call_of(const Syntax& expression, std::string_view function) const;
  /// Whether the node names a local or a global of the user's Lua code.
  bool is_variable(const Syntax& node) const;
  /// The actors that the code names, as globals or in quotes.
  std::vector<std::string> actor_names() const;
  /// The constants with which the code compares an actor's road.
  std::vector<std::string> road_ids() const;

 private:
  bool is_actor(const Syntax& expression) const;
  bool is_actor_global(const Syntax& node) const;

  const Definition& definition_;
  const Globals& globals_;
  std::vector<const Syntax*> code_;
  std::map<const Variable*, Constant> upvalues_;
};

/// The expression without its parentheses, or the one that it stands for if it is a local.
const Syntax& resolved(const Syntax& expression);

/// The function of the same file that a call calls; null if that is not certain.
const Syntax* defined_callee(const Syntax& call);

}  // namespace roadtest::dsl
