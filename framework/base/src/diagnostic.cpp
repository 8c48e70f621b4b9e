#include "roadtest/base/diagnostic.hpp"

#include <algorithm>
#include <string_view>
#include <utility>

#include <fmt/core.h>

namespace roadtest {
namespace {

constexpr std::size_t longest_excerpt = 200;

bool continues_a_character(char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80U; }

/// White space as wide as `text` is on a terminal, to indent a caret.
std::string blanked(std::string_view text) {
  std::string blanks;
  for (const char byte : text) {
    if (!continues_a_character(byte)) blanks += byte == '\t' ? '\t' : ' ';
  }
  return blanks;
}

}  // namespace

SourcePosition position_in(std::string file, std::string_view text, std::size_t offset) {
  constexpr std::size_t longest_line = 1000;  // Some programs write a whole file on one line.
  const std::string_view before = text.substr(0, offset);
  const std::size_t line_start = before.rfind('\n') + 1;
  const std::string_view rest = text.substr(line_start, longest_line);
  return {.file = std::move(file),
          .line = 1 + static_cast<int>(std::ranges::count(before, '\n')),
          .column = 1 + static_cast<int>(before.size() - line_start),
          .line_text = std::string(rest.substr(0, rest.find_first_of("\r\n")))};
}

std::string to_string(const SourcePosition& where) {
  if (where.line == 0) return where.key_path.empty() ? where.file : where.file + ": " + where.key_path;
  if (where.column == 0) return fmt::format("{}:{}", where.file, where.line);
  return fmt::format("{}:{}:{}", where.file, where.line, where.column);
}

std::string to_string(const Diagnostic& diagnostic) {
  const SourcePosition& where = diagnostic.where;
  if (where.file.empty()) return diagnostic.message;
  std::string text = fmt::format("{}: {}", to_string(where), diagnostic.message);
  if (where.line_text.empty() || where.line_text.size() > longest_excerpt) return text;
  text += fmt::format("\n{:>5} | {}", where.line, where.line_text);
  if (where.column == 0) return text;
  const auto before = std::string_view(where.line_text).substr(0, where.column - 1);
  return text + fmt::format("\n      | {}^", blanked(before));
}

InputError::InputError(Diagnostic diagnostic)
    : std::runtime_error(to_string(diagnostic)), diagnostic_(std::move(diagnostic)) {}

InputError::InputError(SourcePosition where, std::string message)
    : InputError(Diagnostic{std::move(where), std::move(message)}) {}

InputError::InputError(std::string message) : InputError(Diagnostic{{}, std::move(message)}) {}

}  // namespace roadtest
