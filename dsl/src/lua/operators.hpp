#pragma once

#include <lua.hpp>

namespace roadtest::dsl {

/// The functions through which instrumented code (see instrument.hpp) compares values and evaluates `and` and
/// `or`. They refuse comparisons that can never be true, and give `and` and `or` Kleene's three-valued logic.
///
/// A missing value, such as an absent actor's speed, is NaN to Lua, and each read of one is counted. A result
/// is unknown if the count rose while it was computed, which carries through `not`, arithmetic and calls. An
/// `and` or an `or` that a known operand decides sets the count back.
class Operators {
 public:
  enum class Mode {
    loading,  ///< Standard Lua.
    hook,     ///< Comparisons are checked.
    claim,    ///< Comparisons are checked, and logic is three-valued. For conditions and values.
  };

  /// The Lua global that holds the functions.
  static constexpr const char* global = "_operators";

  Operators() = default;
  Operators(const Operators&) = delete;
  Operators& operator=(const Operators&) = delete;

  void define(lua_State* lua);

  void begin_call(Mode mode);
  void count_missing_value();
  /// Records that the call met a mistake in the scenario, which no missing value explains.
  void note_mistake() { met_mistake_ = true; }

  /// Whether the call's result, or the error that ended it, depends on a missing value.
  bool result_is_unknown() const { return unknowns_ > 0; }
  bool met_mistake() const { return met_mistake_; }

 private:
  static Operators& of(lua_State* lua);
  /// Whether a missing value was read since the `mark` that is the running function's first argument.
  bool is_unknown_since_mark(lua_State* lua) const { return unknowns_ > lua_tointeger(lua, 1); }

  /// Returns whether a missing value was read, and forgets it so that the expression can be evaluated again.
  static int restart(lua_State* lua);
  static int mark(lua_State* lua);
  static int and_operand(lua_State* lua);
  static int or_operand(lua_State* lua);
  static int and_result(lua_State* lua);
  static int or_result(lua_State* lua);

  static bool is_equal(lua_State* lua);
  static bool is_ordered(lua_State* lua, int low, int high, int comparison);
  void check_nan(lua_State* lua);

  Mode mode_ = Mode::loading;
  lua_Integer unknowns_ = 0;
  bool read_missing_value_ = false;  ///< Unlike `unknowns_`, this is never set back during a call.
  bool met_mistake_ = false;
};

}  // namespace roadtest::dsl
