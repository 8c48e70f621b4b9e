#include "source.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "map_limits.hpp"

namespace roadtest {

Source::Source(std::string name, std::string_view text, std::size_t file_bytes)
    : name_(std::move(name)),
      text_(text),
      most_details_(map_limits::details + file_bytes / map_limits::bytes_per_further_detail) {}

void Source::add_details(double count, FileOffset where, std::string_view road) {
  details_ += count;
  if (details_ <= static_cast<double>(most_details_)) return;
  fail(where,
       fmt::format("road {}: the map is too detailed: the limit for a file of this size is {} points on "
                   "curves, lane records, stop lines and objects' corners",
                   road, most_details_));
}

void Source::fail(FileOffset where, std::string message) const {
  throw InputError(position(where), std::move(message));
}

void Source::warn(FileOffset where, std::string message) {
  if (warnings_.size() < map_limits::warnings) {
    warnings_.push_back({position(where), std::move(message)});
  } else {
    ++unlisted_;
  }
}

std::vector<Diagnostic> Source::warnings() const {
  std::vector<Diagnostic> all = warnings_;
  if (unlisted_ > 0)
    all.push_back({{.file = name_}, fmt::format("{} more warnings are not listed", unlisted_)});
  return all;
}

SourcePosition Source::position(FileOffset where) const {
  if (where == FileOffset::unknown || text_.empty()) return {.file = name_};
  constexpr std::size_t longest_line = 1000;  // Some exporters write the whole map on one.
  const std::string_view before = text_.substr(0, static_cast<std::size_t>(where));
  const std::size_t line_start = before.rfind('\n') + 1;
  const std::string_view rest = text_.substr(line_start, longest_line);
  return {.file = name_,
          .line = 1 + static_cast<int>(std::ranges::count(before, '\n')),
          .column = 1 + static_cast<int>(before.size() - line_start),
          .line_text = std::string(rest.substr(0, rest.find_first_of("\r\n")))};
}

}  // namespace roadtest
