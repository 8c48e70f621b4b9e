#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace roadtest {

/// `text` without leading and trailing white space.
std::string_view trimmed(std::string_view text);

/// `text` with its ASCII letters in lower case.
std::string lower_case(std::string_view text);

/// `text` as valid UTF-8 that is safe for a terminal and for XML. CRLF becomes a newline. An invalid byte, or
/// a control character other than a tab or a newline, becomes U+FFFD.
std::string printable(std::string_view text);

/// The finite decimal number that `text` holds, with nothing else but white space. Ignores the locale.
std::optional<double> parse_number(std::string_view text);

/// A count with its noun in the singular or plural: `1 line`, `2 lines`.
std::string counted(std::size_t count, std::string_view thing);

/// Joins words as `a, b or c`. Words after the twelfth are only counted.
std::string listed(std::span<const std::string> words, std::string_view conjunction = "or");

/// The end of a message about an unknown word: `; did you mean "speed"?` if a known word is spelled
/// similarly, and otherwise empty.
std::string near_suggestion(std::string_view word, std::span<const std::string> known);

/// Like `near_suggestion`, but gives `; expected a, b or c` when no known word is similar.
std::string suggestion(std::string_view word, std::span<const std::string> known);

}  // namespace roadtest
