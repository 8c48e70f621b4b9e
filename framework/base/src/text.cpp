#include "roadtest/base/text.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <memory>
#include <numeric>
#include <vector>

#include <fmt/core.h>
#include <unicode/unistr.h>

namespace roadtest {
namespace {

/// The Damerau-Levenshtein distance (optimal string alignment), with unit costs.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> two_back(b.size() + 1);
  std::vector<std::size_t> one_back(b.size() + 1);
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), std::size_t{0});
  for (std::size_t i = 1; i <= a.size(); ++i) {
    two_back.swap(one_back);
    one_back.swap(row);
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({one_back[j] + 1, row[j - 1] + 1, one_back[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      const bool swapped = i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1];
      if (swapped) row[j] = std::min(row[j], two_back[j - 2] + 1);
    }
  }
  return row.back();
}

const std::string* nearest(std::string_view word, std::span<const std::string> known) {
  constexpr std::size_t longest_word = 64;
  if (word.size() > longest_word) return nullptr;
  const std::string typed = lower_case(word);
  const std::string* best = nullptr;
  std::size_t bound = (typed.size() + 1) / 3 + 1;
  for (const std::string& candidate : known) {
    const std::size_t distance = edit_distance(typed, lower_case(candidate));
    if (distance >= bound) continue;
    bound = distance;
    best = &candidate;
  }
  return best;
}

}  // namespace

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  const std::size_t first = text.find_first_not_of(blanks);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(blanks) - first + 1);
}

std::string lower_case(std::string_view text) {
  std::string result(text);
  for (char& letter : result) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return result;
}

std::string printable(std::string_view text) {
  const auto is_plain = [](char letter) { return (letter >= ' ' && letter <= '~') || letter == '\n'; };
  if (std::ranges::all_of(text, is_plain)) return std::string(text);
  auto wide =
      icu::UnicodeString::fromUTF8({std::to_address(text.begin()), static_cast<std::int32_t>(text.size())});
  wide.findAndReplace(u"\r\n", u"\n");
  for (std::int32_t i = 0; i < wide.length(); ++i) {
    const char16_t unit = wide[i];
    const bool control = (unit < u' ' && unit != u'\n' && unit != u'\t') || (unit >= 0x7F && unit < 0xA0);
    if (control || unit >= 0xFFFE) wide.setCharAt(i, u'\uFFFD');
  }
  std::string clean;
  return wide.toUTF8String(clean);
}

std::optional<double> parse_number(std::string_view text) {
  text = trimmed(text);
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  double value = 0;
  const char* const end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, value);  // NOLINT(*-stringview-data-usage)
  if (error != std::errc{} || stop != end || !std::isfinite(value)) return std::nullopt;
  return value;
}

std::string counted(std::size_t count, std::string_view thing) {
  return fmt::format("{} {}{}", count, thing, count == 1 ? "" : "s");
}

std::string listed(std::span<const std::string> words, std::string_view conjunction) {
  constexpr std::size_t most = 12;
  std::string text;
  for (std::size_t i = 0; i < words.size(); ++i) {
    const bool last = i + 1 == words.size();
    if (i == most && !last) return fmt::format("{} {} {} more", text, conjunction, words.size() - most);
    if (i > 0) text += last ? fmt::format(" {} ", conjunction) : ", ";
    text += words[i];
  }
  return text;
}

std::string near_suggestion(std::string_view word, std::span<const std::string> known) {
  const std::string* near = nearest(word, known);
  return near != nullptr ? fmt::format("; did you mean \"{}\"?", *near) : "";
}

std::string suggestion(std::string_view word, std::span<const std::string> known) {
  const std::string near = near_suggestion(word, known);
  return near.empty() && !known.empty() ? "; expected " + listed(known) : near;
}

}  // namespace roadtest
