#include "lua/names.hpp"

#include <algorithm>
#include <array>

#include "roadtest/base/text.hpp"

namespace roadtest::dsl {
namespace {

constexpr auto lua_keywords = std::to_array<std::string_view>(
    {"and", "break", "do",  "else", "elseif", "end",    "false",  "for",  "function", "goto",  "if",
     "in",  "local", "nil", "not",  "or",     "repeat", "return", "then", "true",     "until", "while"});

constexpr auto built_ins =
    std::to_array<std::string_view>({"time", "actor", "present", "since", "on_road", "distance", "clearance",
                                     "ttc", "light", "kmh", "fail", "math", "string", "table"});

bool is_keyword(std::string_view word) { return std::ranges::find(lua_keywords, word) != lua_keywords.end(); }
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

std::size_t token_length(std::string_view text) {
  const char first = text.front();
  if (const std::size_t length = long_bracket_length(text); length > 0) return length;
  if (text.starts_with("--")) {
    const std::size_t block = long_bracket_length(text.substr(2));
    return block > 0 ? 2 + block : std::min(text.find_first_of("\r\n"), text.size());
  }
  if (text.starts_with("..")) return 2;
  std::size_t length = 1;
  if (first == '"' || first == '\'') {
    while (length < text.size() && text[length] != first) length += text[length] == '\\' ? 2 : 1;
    return std::min(length + 1, text.size());
  }
  const auto continues = [&](char letter) {
    return is_name_character(letter) || (is_digit(first) && letter == '.');
  };
  while (is_name_character(first) && length < text.size() && continues(text[length])) ++length;
  return length;
}

}  // namespace

std::vector<std::string_view> tokens_of(std::string_view text) {
  std::vector<std::string_view> tokens;
  while (!(text = trimmed(text)).empty()) {
    const std::string_view token = text.substr(0, token_length(text));
    if (!token.starts_with("--")) tokens.push_back(token);
    text.remove_prefix(token.size());
  }
  return tokens;
}

bool is_built_in(std::string_view name) {
  return is_keyword(name) || std::ranges::find(built_ins, name) != built_ins.end();
}

bool is_identifier(std::string_view name) {
  return !name.empty() && !is_digit(name.front()) && std::ranges::all_of(name, is_name_character);
}

std::vector<NameUse> names_in(std::string_view expression) {
  const std::vector<std::string_view> tokens = tokens_of(expression);
  const auto token = [&](std::size_t i) { return i < tokens.size() ? tokens[i] : ""; };
  std::vector<NameUse> uses;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    if (token(i) == "function" || token(i) == "{") return {};
    const bool is_field = token(i - 1) == "." || token(i - 1) == ":";
    if (!is_identifier(token(i)) || is_keyword(token(i)) || is_field) continue;
    uses.push_back({std::string(token(i)), std::string(token(i + 1) == "." ? token(i + 2) : "")});
  }
  return uses;
}

std::string_view state_changing_name(std::string_view expression) {
  // An assignment needs a function body. Every library function that writes to a table is reached by the
  // rest.
  constexpr auto names = std::to_array<std::string_view>(
      {"function", "rawset", "setmetatable", "table", "require", "_G", "_ENV"});
  const std::vector<std::string_view> tokens = tokens_of(expression);
  const auto found = std::ranges::find_first_of(tokens, names);
  return found == tokens.end() ? "" : *found;
}

std::string syntax_hint(std::string_view expression) {
  const auto has = [&](std::string_view part) { return expression.find(part) != std::string_view::npos; };
  if (has("$")) return "; in an expression, a parameter has no $";
  if (has("!=")) return "; Lua writes != as ~=";
  if (has("&&") || has("||") || has("!")) return "; Lua writes &&, || and ! as and, or and not";
  if (has(" = ")) return "; compare with ==";
  const std::vector<std::string_view> tokens = tokens_of(expression);
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    const std::string with_next = std::string(tokens[i]).append(i + 1 < tokens.size() ? tokens[i + 1] : "");
    if (!unit_of(tokens[i]).empty() || !unit_of(with_next).empty()) {
      return "; an expression has no units: it is in metres, seconds and m/s, and kmh(30) converts";
    }
  }
  return "";
}

std::string why_never_equal(std::string_view expression) {
  constexpr auto states = std::to_array<std::string_view>({"red", "yellow", "green", "off"});
  const std::vector<std::string_view> tokens = tokens_of(expression);
  const auto token = [&](std::size_t i) { return i < tokens.size() ? tokens[i] : ""; };
  for (std::size_t i = 0; i + 2 < tokens.size(); ++i) {
    if ((token(i) != "=" && token(i) != "~") || token(i + 1) != "=") continue;
    const std::string_view value = token(i + 2);
    if (token(i - 2) == "." && token(i - 1) == "road" && is_digit(value.front()))
      return "a road's id is text: put it in quotes, or use on_road(actor, id)";
    const bool is_text = value.size() > 1 && (value.front() == '"' || value.front() == '\'');
    if (token(i - 4) == "light" && is_text &&
        std::ranges::count(states, value.substr(1, value.size() - 2)) == 0)
      return R"(a light is "red", "yellow", "green" or "off")";
  }
  return "";
}

std::optional<Dimension> dimension_of(std::string_view expression) {
  const std::vector<std::string_view> tokens = tokens_of(expression);
  const auto is_operator = [](std::string_view token) {
    return token.find_first_of("+-*/^%") == 0 || is_keyword(token);
  };
  if (tokens.size() < 3 || std::ranges::any_of(tokens, is_operator)) return std::nullopt;
  if (tokens[tokens.size() - 2] == "." && tokens.back() == "speed") return Dimension::speed;
  if (tokens.front() == "distance" || tokens.front() == "clearance") return Dimension::length;
  if (tokens.front() == "ttc") return Dimension::duration;
  return std::nullopt;
}

}  // namespace roadtest::dsl
