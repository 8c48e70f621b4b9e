#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "document/node.hpp"

/// Rewrites Lua code so that its comparisons, `and` and `or` go through Operators, and refuses the mistakes
/// that its text shows. The code must be valid Lua. Every token stays on its line.
namespace roadtest::dsl {

/// What is known of a value before the run.
enum class ValueType { unknown, boolean, number, text, road_id, light_state, actor };

/// The lines of a function, from its parameter list to its `end`.
struct FunctionExtent {
  int first_line = 0;
  int last_line = 0;
  bool returns_value = false;  ///< True if it has a `return` with something other than `nil`.
};

struct InstrumentedFile {
  std::string code;
  std::vector<FunctionExtent> functions;
};

/// Throws InputError at the line of a mistake.
InstrumentedFile instrument_file(const std::shared_ptr<const Source>& source);

using GlobalTypes = std::function<ValueType(std::string_view name)>;

/// Gives a chunk that returns the expression's value. Throws InputError at `origin` for a mistake. With
/// `globals`, it also checks types, and takes every name to be a global.
std::string instrument_expression(std::string_view expression, const Origin& origin,
                                  const GlobalTypes& globals);

}  // namespace roadtest::dsl
