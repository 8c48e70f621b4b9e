#include "lua/function.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <set>

#include <fmt/core.h>

#include "lua/checked_equality.hpp"
#include "lua/scope.hpp"

namespace roadtest::dsl {
namespace {

bool is_finite(const std::optional<Constant>& value) {
  return value && (!std::holds_alternative<double>(*value) || std::isfinite(std::get<double>(*value)));
}

/// Whether a pure expression can make NaN. Fields and parameters are finite, and so are their sums and
/// products.
bool can_make_nan(const Scope& scope, std::span<const Syntax* const> nodes) {
  bool has_infinity = false;
  bool has_arithmetic = false;
  for (const Syntax* node : nodes) {
    if (node->is_operator("/") || node->is_operator("//") || node->is_operator("%") || node->is_operator("^"))
      return true;
    if (node->text == "math" || (scope.is_variable(*node) && !is_finite(scope.constant(*node)))) return true;
    const bool overflows = node->is(Syntax::Kind::number) && !scope.constant(*node);
    has_infinity = has_infinity || overflows || scope.is_call_of(*node, "ttc");
    has_arithmetic =
        has_arithmetic || node->is_operator("+") || node->is_operator("-") || node->is_operator("*");
  }
  return has_infinity && has_arithmetic;
}

/// Whether the result of an expression or a function depends on every value that it reads, itself or through
/// the functions that it calls. One missing value then makes the result unknown, as in a single comparison.
/// `since` is excepted, because code may compare it only to learn whether the event has fired.
bool uses_all_it_reads(const Scope& scope, const Syntax& code) {
  std::set<const Syntax*> seen{&code};
  for (std::vector waiting{&code}; !waiting.empty();) {
    const Syntax* next = waiting.back();
    waiting.pop_back();
    for (const Syntax* node : scope.tree().subtree(*next)) {
      if (node->is_operator("and") || node->is_operator("or") || node->is(Syntax::Kind::table)) return false;
      if (node->is(Syntax::Kind::function) && !node->is_straight_line) return false;
      if (node->is(Syntax::Kind::results) && node->children.size() != 1) return false;
      if (scope.is_call_of(*node, "since")) return false;
      if (!node->is(Syntax::Kind::call) || scope.pure_callee(*node) != nullptr) continue;
      const Syntax* callee = defined_callee(*node);
      if (callee == nullptr) return false;
      if (seen.insert(callee).second) waiting.push_back(callee);
    }
  }
  return true;
}

Leaf leaf_of(const Scope& scope, const Syntax& expression) {
  const std::span<const Syntax* const> nodes = scope.tree().subtree(expression);
  const bool is_pure = std::ranges::all_of(nodes, [&](const Syntax* node) {
    return !node->is(Syntax::Kind::call) || scope.pure_callee(*node) != nullptr;
  });
  const bool names_variable =
      std::ranges::any_of(nodes, [&](const Syntax* node) { return scope.is_variable(*node); });
  return {.origin = scope.tree().origin_of(expression),
          .expression = std::string(expression.text),
          .code = with_checked_equalities(scope, expression),
          .is_pure = is_pure,
          .reads_variables = names_variable || !is_pure,
          .can_make_nan = !is_pure || can_make_nan(scope, nodes),
          .hides_logic = !is_pure && !expression.is_ordering() && !uses_all_it_reads(scope, expression)};
}

Formula add_leaf(const Scope& scope, const Syntax& expression, std::vector<Leaf>& leaves) {
  leaves.push_back(leaf_of(scope, expression));
  return {.leaf = leaves.size() - 1,
          .is_pure = leaves.back().is_pure,
          .can_make_nan = leaves.back().can_make_nan};
}

Formula formula_of(const Scope& scope, const Syntax& expression, std::vector<Leaf>& leaves) {
  const Syntax& node = expression.without_parentheses();
  Formula formula{.kind = Formula::Kind::negation};
  std::vector<const Syntax*> operands;  // From right to left.
  if (node.is_operator("and") || node.is_operator("or")) {
    formula.kind = node.is_operator("and") ? Formula::Kind::conjunction : Formula::Kind::disjunction;
    const Syntax* left = &node;
    for (; left->is_operator(node.symbol); left = &left->child(0)) operands.push_back(&left->child(1));
    operands.push_back(left);
  } else if (node.is_operator("not")) {
    operands.push_back(&node.child(0));
  } else {
    return add_leaf(scope, node, leaves);
  }
  for (std::size_t i = operands.size(); i-- > 0;)
    formula.operands.push_back(formula_of(scope, *operands[i], leaves));
  formula.is_pure = std::ranges::all_of(formula.operands, &Formula::is_pure);
  formula.can_make_nan = std::ranges::any_of(formula.operands, &Formula::can_make_nan);
  return formula;
}

/// Declares the function's upvalues. A `<const>` local that Lua folded into the code is not an upvalue, so
/// its declaration is repeated. Gives nothing under a local `_ENV`.
std::optional<std::string> outer_locals(const Scope& scope) {
  const Definition& definition = scope.definition();
  std::map<const char*, std::string> declarations;  // In the order of the source.
  std::vector<const Syntax*> waiting{definition.function};
  while (!waiting.empty()) {
    const Syntax* user = waiting.back();
    waiting.pop_back();
    for (const Syntax* node : scope.tree().subtree(*user)) {
      if (!node->names_upvalue_of(*definition.function)) continue;
      const char* declared_at = node->variable->declared_at;
      if (declarations.contains(declared_at)) continue;
      if (user == definition.function && definition.upvalues.contains(node->text)) {
        declarations[declared_at] = fmt::format("local {};", node->text);
      } else if (const Syntax* value = node->fixed_value()) {
        declarations[declared_at] = fmt::format("local {} <const> = {};", node->text, value->text);
        waiting.push_back(value);
      } else {
        return std::nullopt;
      }
    }
  }
  std::string code;
  for (const auto& declaration : declarations) code += declaration.second;
  return code;
}

bool is_nan_test(const Syntax* node) {
  if (!node->is_equality() || node->child(0).text != node->child(1).text) return false;
  return node->is_operator("~=") || node->child(0).is(Syntax::Kind::name);
}

bool is_guarded_fail(const Syntax* results) {
  if (results->children.empty() || !results->child(0).without_parentheses().is_operator("and")) return false;
  const Syntax& last = results->child(0).without_parentheses().child(1);
  return last.is(Syntax::Kind::call) && last.child(0).text == "fail";
}

}  // namespace

void analyse(const Scope& scope, Function& function) {
  const Syntax& source = *scope.definition().function;
  function.actors = scope.actor_names();
  function.tests_for_nan = std::ranges::any_of(scope.code(), is_nan_test);
  function.returns_fail = std::ranges::any_of(source.children, is_guarded_fail);
  function.leaves.front().hides_logic = !uses_all_it_reads(scope, source);
  if (!function.expression.empty())
    function.expression = with_checked_equalities(scope, source.sole_return->child(0));
  if (function.purpose == Purpose::hook || source.sole_return == nullptr) return;
  const std::optional<std::string> locals = outer_locals(scope);
  if (!locals) return;

  const Syntax& expression = source.sole_return->child(0);
  function.locals = *locals;
  function.leaves.clear();
  function.formula = function.purpose == Purpose::measure ? add_leaf(scope, expression, function.leaves)
                                                          : formula_of(scope, expression, function.leaves);
  if (function.formula.kind == Formula::Kind::leaf) function.leaves.front().expression.clear();
}

}  // namespace roadtest::dsl
