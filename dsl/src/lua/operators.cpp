#include "lua/operators.hpp"

#include <array>
#include <cmath>
#include <utility>

// These functions run for every operator on every tick, so they are plain C functions and not Natives. Lua
// may leave them by `longjmp`, so they hold nothing that has a destructor.
namespace roadtest::dsl {
namespace {

bool is_nan(lua_State* lua, int index) {
  return lua_type(lua, index) == LUA_TNUMBER && std::isnan(lua_tonumber(lua, index));
}

/// Whether one value is a number, and the other is text that spells a number.
bool is_numeral_and_number(lua_State* lua, int text, int number) {
  return lua_type(lua, text) == LUA_TSTRING && lua_type(lua, number) == LUA_TNUMBER &&
         lua_isnumber(lua, text) != 0;
}

int return_flag(lua_State* lua, bool flag) {
  lua_pushboolean(lua, flag ? 1 : 0);
  return 1;
}

}  // namespace

void Operators::define(lua_State* lua) {
  constexpr auto functions = std::to_array<luaL_Reg>({
      {"restart", restart},
      {"mark", mark},
      {"and_operand", and_operand},
      {"or_operand", or_operand},
      {"and_result", and_result},
      {"or_result", or_result},
      {"eq", [](lua_State* state) { return return_flag(state, is_equal(state)); }},
      {"ne", [](lua_State* state) { return return_flag(state, !is_equal(state)); }},
      {"lt", [](lua_State* state) { return return_flag(state, is_ordered(state, 1, 2, LUA_OPLT)); }},
      {"le", [](lua_State* state) { return return_flag(state, is_ordered(state, 1, 2, LUA_OPLE)); }},
      {"gt", [](lua_State* state) { return return_flag(state, is_ordered(state, 2, 1, LUA_OPLT)); }},
      {"ge", [](lua_State* state) { return return_flag(state, is_ordered(state, 2, 1, LUA_OPLE)); }},
      {nullptr, nullptr},
  });
  lua_createtable(lua, 0, functions.size());
  lua_pushlightuserdata(lua, this);
  luaL_setfuncs(lua, functions.data(), 1);
  lua_setglobal(lua, global);
}

Operators& Operators::of(lua_State* lua) {
  return *static_cast<Operators*>(lua_touserdata(lua, lua_upvalueindex(1)));
}

void Operators::begin_call(Mode mode) {
  mode_ = mode;
  unknowns_ = 0;
  read_missing_value_ = met_mistake_ = false;
}

void Operators::count_missing_value() {
  read_missing_value_ = true;
  if (mode_ == Mode::claim) ++unknowns_;
}

int Operators::restart(lua_State* lua) { return return_flag(lua, std::exchange(of(lua).unknowns_, 0) > 0); }

int Operators::mark(lua_State* lua) {
  lua_pushinteger(lua, of(lua).unknowns_);
  return 1;
}

// An unknown operand becomes the value that sends Lua on to the next operand.
int Operators::and_operand(lua_State* lua) {
  lua_settop(lua, 2);
  return of(lua).is_unknown_since_mark(lua) ? return_flag(lua, true) : 1;
}

int Operators::or_operand(lua_State* lua) {
  lua_settop(lua, 2);
  return of(lua).is_unknown_since_mark(lua) ? return_flag(lua, false) : 1;
}

int Operators::and_result(lua_State* lua) {
  Operators& operators = of(lua);
  lua_settop(lua, 2);
  if (!operators.is_unknown_since_mark(lua)) return 1;
  if (lua_toboolean(lua, 2) != 0) return return_flag(lua, false);  // No `if` acts on an unknown result.
  operators.unknowns_ = lua_tointeger(lua, 1);
  return 1;
}

int Operators::or_result(lua_State* lua) {
  lua_settop(lua, 2);
  // Only `true` decides: in `unknown and 1 or 2`, the 2 is as unknown as the condition.
  if (lua_isboolean(lua, 2) && lua_toboolean(lua, 2) != 0) of(lua).unknowns_ = lua_tointeger(lua, 1);
  return 1;
}

bool Operators::is_equal(lua_State* lua) {
  Operators& operators = of(lua);
  lua_settop(lua, 2);
  if (lua_compare(lua, 1, 2, LUA_OPEQ) != 0) return true;
  if (operators.mode_ == Mode::loading) return false;
  if (is_nan(lua, 1) != is_nan(lua, 2)) operators.check_nan(lua);  // `x ~= x` is Lua's test for NaN.
  const int text = lua_type(lua, 1) == LUA_TSTRING ? 1 : 2;
  const int number = 3 - text;
  if (is_numeral_and_number(lua, text, number)) {
    operators.note_mistake();
    luaL_error(lua, "the text \"%s\" never equals the number %s; convert one with tonumber or tostring",
               lua_tostring(lua, text), lua_tostring(lua, number));
  }
  return false;
}

bool Operators::is_ordered(lua_State* lua, int low, int high, int comparison) {
  lua_settop(lua, 2);
  if (lua_compare(lua, low, high, comparison) != 0) return true;
  if (is_nan(lua, 1) || is_nan(lua, 2)) of(lua).check_nan(lua);
  return false;
}

void Operators::check_nan(lua_State* lua) {
  if (mode_ == Mode::loading) return;
  if (read_missing_value_) {
    count_missing_value();
    return;
  }
  note_mistake();
  luaL_error(lua, "this compares NaN, such as 0 / 0 or the root of a negative number, and so tests nothing");
}

}  // namespace roadtest::dsl
