#include "lua/function.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <set>

#include <fmt/core.h>

#include "lua/checked_equality.hpp"
#include "lua/nan_analysis.hpp"
#include "lua/scope.hpp"
#include "roadtest/base/text.hpp"

namespace roadtest::dsl {
namespace {

bool is_min_or_max(const Scope& scope, const Syntax& node) {
  const PureFunction* callee = scope.pure_callee(node);
  return callee != nullptr && (callee->name == "math.min" || callee->name == "math.max");
}

/// Sets `is_repeatable` and `hides_bound` from the leaf's code, and from the functions that it calls.
void follow_calls(const Scope& scope, const Syntax& code, Leaf& leaf) {
  leaf.is_repeatable = true;
  std::set<const Syntax*> seen{&code};
  for (std::vector waiting{Definition{scope.definition().tree, &code}}; !waiting.empty();) {
    const Definition next = std::move(waiting.back());
    waiting.pop_back();
    for (const Syntax* node : next.tree->subtree(*next.function)) {
      const bool is_local = node->variable != nullptr && node->variable->is_local();
      if (node->is_assigned && (!is_local || node->names_upvalue_of(*next.function)))
        leaf.is_repeatable = false;
      if (is_min_or_max(scope, *node)) leaf.hides_bound = true;
      if (!node->is(Syntax::Kind::call) || scope.pure_callee(*node) != nullptr) continue;
      const std::vector<Definition> callees = scope.user_callees(*node, next.tree);
      if (callees.empty()) leaf.is_repeatable = false;
      for (const Definition& callee : callees) {
        if (seen.insert(callee.function).second) waiting.push_back(callee);
      }
    }
  }
}

Leaf leaf_of(const Scope& scope, const Syntax& expression) {
  const std::span<const Syntax* const> nodes = scope.tree().subtree(expression);
  const bool is_pure = std::ranges::all_of(nodes, [&](const Syntax* node) {
    return !node->is(Syntax::Kind::call) || scope.pure_callee(*node) != nullptr;
  });
  const bool names_variable =
      std::ranges::any_of(nodes, [&](const Syntax* node) { return scope.is_variable(*node); });
  Leaf leaf{.origin = scope.tree().origin_of(expression),
            .expression = std::string(expression.text),
            .code = with_checked_equalities(scope, expression),
            .is_pure = is_pure,
            .reads_variables = names_variable || !is_pure,
            .can_make_nan = !is_pure || can_make_nan(scope, expression),
            .hides_logic = !is_pure && !expression.is_ordering()};
  follow_calls(scope, expression, leaf);
  return leaf;
}

/// Splits an expression down to the arguments of its `math.min` and `math.max`, and adds the parts as leaves.
Term term_of(const Scope& scope, const Syntax& expression, std::vector<Leaf>& leaves, int depth = 0) {
  constexpr int deepest = 32;
  const Syntax& node = expression.without_parentheses();
  const bool is_call = is_min_or_max(scope, node) && node.children.size() > 1;
  Term term{.operation = monotonic_operation(is_call ? scope.pure_callee(node)->name : node.symbol)};
  Leaf leaf = leaf_of(scope, node);
  if (term.operation == nullptr || !leaf.hides_bound || depth == deepest) {
    leaves.push_back(std::move(leaf));
    return {.leaf = leaves.size() - 1};
  }
  if (node.is(Syntax::Kind::unary)) {  // `-x` is `0 - x`.
    leaves.push_back({.origin = leaf.origin, .expression = "0", .code = "0", .is_repeatable = true});
    term.operands.push_back({.leaf = leaves.size() - 1});
  }
  for (const Syntax* operand : std::span(node.children).subspan(is_call ? 1 : 0))
    term.operands.push_back(term_of(scope, *operand, leaves, depth + 1));
  return term;
}

Formula add_leaf(const Scope& scope, const Syntax& expression, std::vector<Leaf>& leaves) {
  const std::size_t index = leaves.size();
  leaves.push_back(leaf_of(scope, expression));
  if (leaves[index].hides_bound) {
    Term term = term_of(scope, expression, leaves);
    leaves[index].term = std::move(term);
    leaves[index].hides_bound = std::ranges::any_of(std::span(leaves).subspan(index + 1), &Leaf::hides_bound);
  }
  return {.leaf = index, .is_pure = leaves[index].is_pure, .can_make_nan = leaves[index].can_make_nan};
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

/// 0, 1 and the infinities, and then the code's first few constants, at which its comparisons may turn.
std::vector<double> trials_of(const Scope& scope) {
  constexpr std::size_t most = 12;
  std::vector trials{0.0, infinity, -infinity, 1.0};
  for (const Syntax* node : scope.code()) {
    if (!node->children.empty() && !node->is(Syntax::Kind::unary)) continue;
    const Constant value = scope.constant(*node).value_or(0.0);
    if (std::holds_alternative<bool>(value) || trials.size() == most) continue;
    const auto* text = std::get_if<std::string>(&value);
    const double number = text != nullptr ? parse_number(*text).value_or(0) : std::get<double>(value);
    if (std::ranges::count(trials, number) == 0) trials.push_back(number);
  }
  return trials;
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
  function.roads = scope.road_ids();
  function.trials = trials_of(scope);
  function.allows_nan = std::ranges::any_of(scope.code(), is_nan_test) ||
                        (function.purpose == Purpose::hook && !can_compare_nan(scope));
  function.returns_fail = std::ranges::any_of(source.children, is_guarded_fail);
  follow_calls(scope, source, function.leaves.front());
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
