#include "lua/checked_equality.hpp"

#include <algorithm>
#include <set>
#include <vector>

#include <fmt/core.h>

#include "lua/tokens.hpp"

namespace roadtest::dsl {
namespace {

constexpr const char* checked_equality_name = "__equal";

/// Whether the operands can be text on one side, and a number or an actor on the other.
bool may_differ_in_type(const Scope& scope, const Syntax& equality) {
  const auto cannot_be_confused = [&](const Syntax* operand) {
    return operand->is(Syntax::Kind::nil) || scope.type_of(*operand) == ValueType::boolean;
  };
  const ValueType left = scope.type_of(equality.child(0));
  return std::ranges::none_of(equality.children, cannot_be_confused) &&
         (left == ValueType::unknown || left != scope.type_of(equality.child(1)));
}

/// An operand's text without its quotes, or without the call or field that converts it.
std::string_view unconverted(const Scope& scope, const Syntax& operand) {
  if (operand.is(Syntax::Kind::string)) return operand.text.substr(1, operand.text.size() - 2);
  if (operand.is(Syntax::Kind::field) && operand.symbol == "name") return operand.child(0).text;
  const bool converts = scope.is_call_of(operand, "tostring") || scope.is_call_of(operand, "tonumber");
  return converts && operand.children.size() == 2 ? operand.child(1).text : operand.text;
}

/// The equalities that try both types on purpose, as in `id == 1 or id == "1"`.
std::set<const Syntax*> equalities_of_both_types(const Scope& scope, std::span<const Syntax* const> nodes) {
  std::set<const Syntax*> found;
  for (const Syntax* node : nodes) {
    if (!node->is_operator("and") && !node->is_operator("or")) continue;
    const Syntax& before = node->child(0);
    const Syntax& first = (before.is_operator(node->symbol) ? before.child(1) : before).without_parentheses();
    const Syntax& second = node->child(1).without_parentheses();
    const auto agree = [&](std::size_t side) {
      return unconverted(scope, first.child(side)) == unconverted(scope, second.child(side));
    };
    if (first.is_equality() && second.is_equality() && agree(0) && agree(1)) found.insert({&first, &second});
  }
  return found;
}

/// Raises a Lua error if the argument `text` is text that spells the argument `other`.
void refuse_text_for_value(lua_State* lua, int text, int other) {
  if (lua_type(lua, text) != LUA_TSTRING) return;
  if (lua_type(lua, other) == LUA_TNUMBER) {
    if (lua_isnumber(lua, text) == 0 || lua_tonumber(lua, text) != lua_tonumber(lua, other)) return;
    luaL_error(lua,
               "this compares the text \"%s\" with the number %s, and they are never equal; convert one with "
               "tostring or tonumber",
               lua_tostring(lua, text), lua_tostring(lua, other));
  } else if (lua_type(lua, other) == LUA_TUSERDATA) {
    lua_getfield(lua, other, "name");
    if (lua_rawequal(lua, text, -1) == 0) return;
    luaL_error(lua, "this compares the text \"%s\" with an actor, and they are never equal; use its .name",
               lua_tostring(lua, text));
  }
}

int checked_equality(lua_State* lua) {
  lua_settop(lua, 2);
  refuse_text_for_value(lua, 1, 2);
  refuse_text_for_value(lua, 2, 1);
  lua_pushboolean(lua, lua_compare(lua, 1, 2, LUA_OPEQ));
  return 1;
}

}  // namespace

std::string with_checked_equalities(const Scope& scope, const Syntax& node) {
  const SyntaxTree& tree = scope.tree();
  std::string_view rest = &node == &tree.root() ? std::string_view(tree.code()) : node.text;
  if (tree.names_environment()) return std::string(rest);  // The function's global may be out of reach.

  struct Edit {
    std::string_view old_text;
    std::string new_text;
  };
  std::vector<Edit> edits;
  const std::set<const Syntax*> intended = equalities_of_both_types(scope, tree.subtree(node));
  for (const Syntax* equality : tree.subtree(node)) {
    if (!equality->is_equality() || intended.contains(equality) || !may_differ_in_type(scope, *equality))
      continue;
    // `a ~= b` becomes `__equal(a, b) ~= true`, which binds as tightly, and which a next line cannot call.
    const std::string_view text = equality->text;
    const std::string_view between(equality->child(0).text.end(), equality->child(1).text.begin());
    edits.push_back({text.substr(0, 0), fmt::format(" {}(", checked_equality_name)});
    edits.push_back({tokens_of(between).front(), ","});
    edits.push_back({text.substr(text.size()), fmt::format(") {} true ", equality->symbol)});
  }
  std::ranges::sort(edits, {}, [](const Edit& edit) { return edit.old_text.data(); });

  std::string code;
  for (const auto& [old_text, new_text] : edits) {
    code.append(rest.begin(), old_text.begin()).append(new_text);
    rest = {old_text.end(), rest.end()};
  }
  return code.append(rest);
}

void define_checked_equality(lua_State* lua) { lua_register(lua, checked_equality_name, checked_equality); }

}  // namespace roadtest::dsl
