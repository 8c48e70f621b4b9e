#pragma once

#include <string_view>
#include <vector>

namespace roadtest::dsl {

/// Splits Lua code into names, numbers, strings and punctuation, and drops its comments. Each token is a view
/// into `code`.
std::vector<std::string_view> tokens_of(std::string_view code);

bool is_keyword(std::string_view token);
/// True for names and for keywords.
bool is_identifier(std::string_view token);
bool is_numeral(std::string_view token);
bool is_string_literal(std::string_view token);

}  // namespace roadtest::dsl
