#include "csv.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "roadtest/base/text.hpp"

namespace roadtest::csv {
namespace {

constexpr std::size_t usual_row = 1024;
constexpr std::size_t longest_row = 1'000'000;

/// A spreadsheet treats a cell that starts with this character as text.
constexpr char text_mark = '\'';

bool is_syntax(char letter, char delimiter) {
  return letter == delimiter || letter == '"' || letter == '\n' || letter == '\r';
}

bool needs_text_mark(std::string_view text) {
  constexpr std::size_t exact_digits = 15;
  const std::string_view word = text.substr(std::min(text.find_first_not_of(text_mark), text.size()));
  if (word.empty()) return false;
  if (word.find_first_of("=+-@ \t\r\n") == 0) return true;
  const bool plain_integer = word.find_first_not_of("0123456789") == std::string_view::npos &&
                             word.size() <= exact_digits && (word == "0" || word.front() != '0');
  return !plain_integer && parse_number(word).has_value();
}

}  // namespace

void TextFile::rewind_to(std::uint64_t target) {
  if (target < window_offset_) {
    file_.seek(0);
    *this = TextFile(std::move(file_));
  }
  while (window_offset_ + window_.size() < target && file_.remaining() > 0) {
    next_ = window_.size();
    decode_block();
  }
  next_ = std::min<std::uint64_t>(target - window_offset_, window_.size());
}

void TextFile::decode_block() {
  constexpr std::size_t block_size = 1 << 16;
  window_.erase(0, next_);
  window_offset_ += std::exchange(next_, 0);
  const std::string_view block = file_.take(block_size).rest();
  decoder_.decode(block, file_.remaining() == 0, window_);
}

void Scanner::restart(Place place, char delimiter) {
  file_.rewind_to(place.offset);
  next_line_ = place.line;
  delimiter_ = delimiter;
}

bool Scanner::next() {
  if (file_.peek(1).empty()) return false;
  line_ = next_line_;
  for (const std::size_t reach : {usual_row, 32 * usual_row, longest_row}) {
    const std::string_view bytes = file_.peek(reach + 1);
    const std::size_t size = split(bytes);
    if (size > reach) continue;
    row_ = bytes.substr(0, size);
    file_.skip(size);
    const bool spans_lines = text_.find('\n') != std::string::npos;  // Searching is faster than counting.
    const auto breaks = 1 + (spans_lines ? std::ranges::count(text_, '\n') : 0);
    next_line_ = static_cast<int>(std::min<std::int64_t>(line_ + breaks, std::numeric_limits<int>::max()));
    for (filled_ = cells_.size(); filled_ > 0 && cell(filled_ - 1).empty();) --filled_;
    return true;
  }
  throw InputError({.file = name(), .line = line_},
                   "this row is over 1 MB long; is a closing quote missing?");
}

/// Splits the first row of `bytes` into cells. Returns the row's size, including its line break.
std::size_t Scanner::split(std::string_view bytes) {
  text_.clear();
  cells_.assign(1, {});
  unclosed_ = terminated_ = false;
  bool blank_so_far = true;
  std::size_t at = 0;
  while (at < bytes.size() && !terminated_) {
    const char letter = bytes[at++];
    const char following = at < bytes.size() ? bytes[at] : '\0';
    if (letter == '"' && unclosed_ && following == '"') {
      text_ += bytes[at++];
    } else if (letter == '"' && (unclosed_ || blank_so_far)) {
      unclosed_ = !unclosed_;
      blank_so_far = false;
    } else if (letter == delimiter_ && !unclosed_) {
      cells_.back().end = text_.size();
      cells_.push_back({.source = at});
      blank_so_far = true;
    } else if ((letter == '\n' || letter == '\r') && !unclosed_) {
      terminated_ = true;
      if (letter == '\r' && following == '\n') ++at;
    } else {
      const std::size_t start = at - 1;
      while (at < bytes.size() && !is_syntax(bytes[at], delimiter_)) ++at;
      const std::string_view plain = bytes.substr(start, at - start);
      text_ += plain;
      blank_so_far = blank_so_far && plain.find_first_not_of(' ') == std::string_view::npos;
    }
  }
  cells_.back().end = text_.size();
  return at;
}

std::string_view Scanner::cell(std::size_t index) const {
  if (index >= cells_.size()) return {};
  const std::size_t start = index == 0 ? 0 : cells_[index - 1].end;
  return trimmed(std::string_view(text_).substr(start, cells_[index].end - start));
}

SourcePosition Scanner::position(std::size_t index) const {
  const std::string_view line = row_.substr(0, row_.find_first_of("\r\n"));
  const std::size_t column =
      std::min(index < cells_.size() ? cells_[index].source : line.size(), line.size());
  return {.file = name(),
          .line = line_,
          .column = static_cast<int>(column) + 1,
          .line_text = line.size() <= usual_row ? std::string(line) : ""};
}

std::string text_cell(std::string_view text) {
  std::string cell(needs_text_mark(text) ? 1 : 0, text_mark);
  for (const char letter : text) cell.append(letter == '"' ? 2 : 1, letter);
  return cell.find_first_of(",;\t\"\r\n") == std::string::npos ? cell : '"' + cell + '"';
}

std::string_view cell_text(std::string_view cell) {
  return cell.starts_with(text_mark) && needs_text_mark(cell) ? cell.substr(1) : cell;
}

}  // namespace roadtest::csv
