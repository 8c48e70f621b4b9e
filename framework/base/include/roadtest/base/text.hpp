#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace roadtest {

/// Without the white space at each end.
std::string_view trimmed(std::string_view text);

/// With ASCII letters in lower case.
std::string lower_case(std::string_view text);

/// The finite decimal number that `text` holds, with nothing else but white space. Ignores the locale.
std::optional<double> parse_number(std::string_view text);

/// `1 line`, `2 lines`.
std::string counted(std::size_t count, std::string_view thing);

/// `a, b or c`, cut short after a dozen.
std::string listed(std::span<const std::string> words, std::string_view conjunction = "or");

/// The end of a message about an unknown word: `; did you mean "speed"?` when a known one is near, or
/// nothing.
std::string near_suggestion(std::string_view word, std::span<const std::string> known);

/// The same, but `; expected a, b or c` when none is near.
std::string suggestion(std::string_view word, std::span<const std::string> known);

}  // namespace roadtest
