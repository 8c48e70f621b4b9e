#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "document/quantity.hpp"

/// What can be told of an expression from its text, before it runs.
namespace roadtest::dsl {

/// Whether expressions give the name a meaning of their own, so that no actor or parameter can have it.
bool is_built_in(std::string_view name);

bool is_identifier(std::string_view name);

/// A global that an expression reads, with the field after it: `ego.speed`.
struct NameUse {
  std::string name;
  std::string field;
};

/// None for an expression that declares names of its own.
std::vector<NameUse> names_in(std::string_view expression);

/// The end of a message about a syntax error: how Lua spells what the text seems to mean, or nothing.
std::string syntax_hint(std::string_view expression);

/// What is wrong with a comparison that can never be equal, such as `ego.road == 1`; or nothing.
std::string why_never_equal(std::string_view expression);

/// That of an expression which is a single measure, such as `ego.speed` or `ttc(ego, lead)`.
std::optional<Dimension> dimension_of(std::string_view expression);

}  // namespace roadtest::dsl
