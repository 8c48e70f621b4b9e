#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "bytes.hpp"
#include "roadtest/base/encoding.hpp"

/// Comma-separated text, as programs write it and as spreadsheets save it.
namespace roadtest::csv {

/// A file's decoded text, read through a sliding window. Offsets count bytes of the decoded text.
class TextFile {
 public:
  explicit TextFile(ByteFile file) : file_(std::move(file)) {}

  const std::string& name() const { return file_.name(); }
  std::uint64_t offset() const { return window_offset_ + next_; }
  /// Moves back to `target`. If that offset has left the window, the file is decoded again from its start.
  void rewind_to(std::uint64_t target);

  /// The next `count` bytes of text, or all that remain. Valid until the next `peek` or `rewind_to`.
  std::string_view peek(std::size_t count) {
    while (window_.size() - next_ < count && file_.remaining() > 0) decode_block();
    return std::string_view(window_).substr(next_, count);
  }
  /// Moves past bytes that `peek` has returned.
  void skip(std::size_t count) { next_ += count; }

 private:
  void decode_block();

  ByteFile file_;
  TextDecoder decoder_;
  std::string window_;
  std::uint64_t window_offset_ = 0;
  std::size_t next_ = 0;  ///< The index in `window_` of the first unread byte.
};

/// Splits a file into rows of cells.
class Scanner {
 public:
  struct Place {
    std::uint64_t offset = 0;
    int line = 1;
  };

  explicit Scanner(TextFile file) : file_(std::move(file)) {}

  const std::string& name() const { return file_.name(); }
  char delimiter() const { return delimiter_; }
  Place place() const { return {file_.offset(), next_line_}; }
  void restart(Place place, char delimiter);

  /// Reads a row, or returns false at the end. Throws InputError for a row of over 1 MB.
  bool next();

  /// The number of cells in the row, not counting empty cells at its end.
  std::size_t cell_count() const { return filled_; }
  /// A cell's text, unquoted and trimmed. Empty for an index beyond the row's end.
  std::string_view cell(std::size_t index) const;
  /// Whether the file ends within a quoted cell of this row.
  bool unclosed() const { return unclosed_; }
  /// True if the file ends in this row, with no line break and fewer than `cells` cells.
  bool cut_before(std::size_t cells) const { return !terminated_ && cells_.size() < cells; }
  int line() const { return line_; }
  SourcePosition position(std::size_t index) const;

 private:
  struct Cell {
    std::size_t source = 0;  ///< The cell's start in `row_`.
    std::size_t end = 0;     ///< The cell's end in `text_`.
  };

  std::size_t split(std::string_view bytes);

  TextFile file_;
  char delimiter_ = ',';
  int line_ = 0;
  int next_line_ = 1;
  std::string_view row_;
  std::string text_;
  std::vector<Cell> cells_;
  std::size_t filled_ = 0;
  bool unclosed_ = false;
  bool terminated_ = false;
};

/// Escapes `text` as a cell, so that a spreadsheet neither runs it as a formula nor reformats it as a number.
std::string text_cell(std::string_view text);
/// The inverse of `text_cell`, for a cell whose quotes are already removed.
std::string_view cell_text(std::string_view cell);

}  // namespace roadtest::csv
