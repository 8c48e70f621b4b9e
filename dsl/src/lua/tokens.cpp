#include "lua/tokens.hpp"

#include <algorithm>
#include <array>
#include <string>

namespace roadtest::dsl {
namespace {

constexpr auto lua_keywords = std::to_array<std::string_view>(
    {"and", "break", "do",  "else", "elseif", "end",    "false",  "for",  "function", "goto",  "if",
     "in",  "local", "nil", "not",  "or",     "repeat", "return", "then", "true",     "until", "while"});

constexpr auto long_operators =
    std::to_array<std::string_view>({"...", "..", "==", "~=", "<=", ">=", "<<", ">>", "//", "::"});

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

bool is_name_character(char letter) {
  return is_digit(letter) || letter == '_' || (letter >= 'a' && letter <= 'z') ||
         (letter >= 'A' && letter <= 'Z');
}

/// The length of the `[[...]]` or `[=[...]=]` that starts the text; 0 if the text starts with neither.
std::size_t long_bracket_length(std::string_view text) {
  const std::size_t second = text.find_first_not_of('=', 1);
  if (!text.starts_with('[') || second == std::string_view::npos || text[second] != '[') return 0;
  const std::string closing = "]" + std::string(second - 1, '=') + "]";
  const std::size_t end = text.find(closing, second);
  return end == std::string_view::npos ? text.size() : end + closing.size();
}

std::size_t numeral_length(std::string_view text) {
  const std::string_view exponents = text.starts_with("0x") || text.starts_with("0X") ? "pP" : "eE";
  const auto continues = [&](char before, char letter) {
    const bool is_sign = letter == '+' || letter == '-';
    return is_sign ? exponents.find(before) != std::string_view::npos
                   : is_name_character(letter) || letter == '.';
  };
  std::size_t length = 1;
  while (length < text.size() && continues(text[length - 1], text[length])) ++length;
  return length;
}

std::size_t token_length(std::string_view text) {
  const char first = text.front();
  if (is_numeral(text)) return numeral_length(text);
  std::size_t length = 1;
  if (is_name_character(first)) {
    while (length < text.size() && is_name_character(text[length])) ++length;
    return length;
  }
  if (first == '"' || first == '\'') {
    while (length < text.size() && text[length] != first) length += text[length] == '\\' ? 2 : 1;
    return std::min(length + 1, text.size());
  }
  if (text.starts_with("--")) {
    const std::size_t block = long_bracket_length(text.substr(2));
    return block > 0 ? 2 + block : std::min(text.find_first_of("\r\n"), text.size());
  }
  for (const std::string_view symbol : long_operators) {
    if (text.starts_with(symbol)) return symbol.size();
  }
  return std::max(long_bracket_length(text), length);
}

}  // namespace

std::vector<std::string_view> tokens_of(std::string_view code) {
  constexpr std::string_view white_space = " \t\n\v\f\r";
  std::vector<std::string_view> tokens;
  for (std::size_t at = code.find_first_not_of(white_space); at != std::string_view::npos;) {
    const std::string_view token = code.substr(at, token_length(code.substr(at)));
    if (!token.starts_with("--")) tokens.push_back(token);
    at = code.find_first_not_of(white_space, at + token.size());
  }
  return tokens;
}

bool is_keyword(std::string_view token) { return std::ranges::binary_search(lua_keywords, token); }

bool is_identifier(std::string_view token) {
  return !token.empty() && !is_digit(token.front()) && std::ranges::all_of(token, is_name_character);
}

bool is_numeral(std::string_view token) {
  if (token.starts_with('.')) token.remove_prefix(1);
  return !token.empty() && is_digit(token.front());
}

bool is_string_literal(std::string_view token) {
  return token.size() > 1 && (token.front() == '"' || token.front() == '\'' || token.front() == '[');
}

}  // namespace roadtest::dsl
