#pragma once

#include <string>

#include <lua.hpp>

#include "lua/scope.hpp"

/// In Lua `"1" == 1` is false, and no metamethod sees it. Where the types of the operands are not known
/// before the run, the run's code compares them through a function that can refuse them.
namespace roadtest::dsl {

/// The code of `node`, in which each such `==` and `~=` is checked. Its lines keep their numbers.
std::string with_checked_equalities(const Scope& scope, const Syntax& node);

/// Defines the function that this code calls. It raises a Lua error for operands that differ only in type: a
/// number and its numeral, or an actor and its name.
void define_checked_equality(lua_State* lua);

}  // namespace roadtest::dsl
