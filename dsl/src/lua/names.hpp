#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "document/quantity.hpp"
#include "lua/tokens.hpp"

/// Static analysis of an expression's text.
namespace roadtest::dsl {

/// Whether the name is a Lua keyword or a predefined global, which no actor or parameter may be called.
bool is_built_in(std::string_view name);

/// A global that an expression reads, with the field after it: `ego.speed`.
struct NameUse {
  std::string name;
  std::string field;
};

/// The globals that an expression reads. Empty if it has a function or a table constructor, whose names are
/// local.
std::vector<NameUse> names_in(std::string_view expression);

/// The first name in the expression through which it could change Lua state other than the random generator,
/// such as `function` or `rawset`. Empty if there is none.
std::string_view state_changing_name(std::string_view expression);

/// A hint to append to a syntax error's message, such as "; Lua writes != as ~=". Empty if none applies.
std::string syntax_hint(std::string_view expression);

/// The dimension of an expression that is a single measure, such as `ego.speed` or `ttc(ego, lead)`.
std::optional<Dimension> dimension_of(std::string_view expression);

}  // namespace roadtest::dsl
