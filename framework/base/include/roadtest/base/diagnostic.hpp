#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

namespace roadtest {

/// A place in a user's file. Lines and columns (in bytes of UTF-8) count from 1; 0 means unknown.
struct SourcePosition {
  std::string file;
  int line = 0;
  int column = 0;
  std::string line_text;  ///< The source line, shown under the message with a caret at the column.
  std::string key_path;   ///< Locates a value that has no line, such as `actors.ego.at`.

  bool operator==(const SourcePosition&) const = default;
};

/// The line and column of the byte at `offset` in a file's text.
SourcePosition position_in(std::string file, std::string_view text, std::size_t offset);

/// What is wrong with a user's input, and where.
struct Diagnostic {
  SourcePosition where;
  std::string message;

  bool operator==(const Diagnostic&) const = default;
};

/// Formats `file:line:column`, leaving out unknown parts, or `file: key.path`.
std::string to_string(const SourcePosition& where);

/// Formats `file:line:column: message`, then the source line and a caret if known. No final newline.
std::string to_string(const Diagnostic& diagnostic);

/// Thrown for bad input, and for nothing else: the command line turns it into exit status 2.
class InputError : public std::runtime_error {
 public:
  explicit InputError(Diagnostic diagnostic);
  InputError(SourcePosition where, std::string message);
  /// An error without a position. A caller can add one with `with_source_location`.
  explicit InputError(std::string message);

  const Diagnostic& diagnostic() const { return diagnostic_; }

 private:
  Diagnostic diagnostic_;
};

/// Calls `work`, and adds the position `where` to any InputError that is thrown without one.
template <class Work>
decltype(auto) with_source_location(const SourcePosition& where, const Work& work) {
  try {
    return work();
  } catch (const InputError& error) {
    if (!error.diagnostic().where.file.empty()) throw;
    throw InputError(where, error.diagnostic().message);
  }
}

}  // namespace roadtest
