#pragma once

#include <cstddef>
#include <deque>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "document/node.hpp"

namespace roadtest::dsl {

struct Syntax;

/// A local, or a global to which the code assigns.
struct Variable {
  std::string_view name;
  const char* declared_at = nullptr;  ///< In the code; null for a global.
  const Syntax* initial = nullptr;    ///< The expression that first sets it, if there is just one such.
  bool is_reassigned = false;
  std::vector<const Syntax*> values{};  ///< All that is assigned to it; null for a call's extra result.

  bool is_local() const { return declared_at != nullptr; }
};

/// A node of a SyntaxTree.
struct Syntax {
  enum class Kind {
    nil,
    boolean,
    number,
    string,
    vararg,
    name,
    field,        ///< `a.symbol`
    index,        ///< `a[b]`, or the `a:symbol` of a method call.
    call,         ///< The function, then the arguments.
    unary,        ///< `symbol a`
    binary,       ///< `a symbol b`
    parentheses,  ///< `(a)`
    table,        ///< Its items and entries.
    entry,        ///< `key = a` in a table.
    function,     ///< Its own `return` statements.
    assignment,   ///< The values.
    results,      ///< A `return` statement's values.
  };

  Kind kind = Kind::nil;
  std::string_view text{};
  std::string_view symbol{};
  std::vector<const Syntax*> children{};
  const Variable* variable = nullptr;  ///< For a name. Null for a global that the code only reads.
  /// How many values an assignment or a function takes. A function with `...` takes any number.
  std::size_t capacity = 0;
  const Syntax* sole_return = nullptr;        ///< For a function with no other statement, and no parameter.
  const Variable* first_parameter = nullptr;  ///< For a function.
  bool is_assigned = false;                   ///< Whether the node is the target of an assignment.
  std::size_t first = 0;  ///< The node and its descendants are the tree's from `first` to `last`.
  std::size_t last = 0;

  bool is(Kind other) const { return kind == other; }
  bool is_operator(std::string_view name) const {
    return (is(Kind::unary) || is(Kind::binary)) && symbol == name;
  }
  bool is_equality() const { return is_operator("==") || is_operator("~="); }
  bool is_ordering() const {
    return is_operator("<") || is_operator("<=") || is_operator(">") || is_operator(">=");
  }
  const Syntax& child(std::size_t index) const { return *children[index]; }
  /// Whether the node names a local that is declared before `function`.
  bool names_upvalue_of(const Syntax& function) const {
    return variable != nullptr && variable->is_local() && variable->declared_at < function.text.data();
  }
  const Syntax& without_parentheses() const;
  /// The expression that a name always stands for; null if there is none, or if it is not known.
  const Syntax* fixed_value() const;
};

/// The expressions of Lua code, with each name resolved to its variable. Of the statements it keeps only
/// assignments and `return`. Lua itself must have accepted the code: this parser reports no syntax errors.
class SyntaxTree {
 public:
  static std::shared_ptr<const SyntaxTree> of_file(const std::shared_ptr<const Source>& source);
  /// The tree of `return EXPRESSION`.
  static std::shared_ptr<const SyntaxTree> of_expression(const Node& expression);
  SyntaxTree(std::string code, Origin origin, bool is_file);
  SyntaxTree(const SyntaxTree&) = delete;
  SyntaxTree& operator=(const SyntaxTree&) = delete;

  const std::string& code() const { return code_; }
  /// The whole code, as a function.
  const Syntax& root() const { return *order_.back(); }
  /// The node and its descendants, children first.
  std::span<const Syntax* const> subtree(const Syntax& node) const {
    return std::span(order_).subspan(node.first, node.last - node.first + 1);
  }
  /// The functions that the code defines, in the order of their `function` keywords.
  std::vector<const Syntax*> functions() const;
  std::vector<std::string> assigned_globals() const;
  /// All that is assigned to a field of that name, in any table; null for a call's extra result. The empty
  /// name stands for computed keys.
  std::span<const Syntax* const> field_values(std::string_view field) const;
  /// Whether the code names `_ENV`, through which it can replace its globals.
  bool names_environment() const { return names_environment_; }

  /// The line on which the node starts, as Lua counts lines.
  int line_of(const Syntax& node) const;
  Origin origin_of(const Syntax& node) const;

 private:
  class Parser;

  std::string code_;
  Origin origin_;
  bool is_file_;
  bool names_environment_ = false;
  std::vector<const char*> line_breaks_;
  std::deque<Syntax> nodes_;
  std::vector<const Syntax*> order_;
  std::deque<Variable> locals_;
  std::map<std::string_view, Variable> globals_;
  std::map<std::string_view, std::vector<const Syntax*>> fields_;
};

}  // namespace roadtest::dsl
