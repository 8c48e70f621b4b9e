#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

namespace roadtest {

/// A place in a user's file. Lines and columns count from 1; 0 means not known.
struct SourcePosition {
  std::string file;
  int line = 0;
  int column = 0;
  std::string line_text;  ///< Shown under the message, with a caret at the column.
  std::string key_path;   ///< Such as `actors.ego.at`, where there is no line to point at.

  bool operator==(const SourcePosition&) const = default;
};

/// Of the byte at `offset` in a file's text.
SourcePosition position_in(std::string file, std::string_view text, std::size_t offset);

/// What is wrong with a user's input, and where.
struct Diagnostic {
  SourcePosition where;
  std::string message;

  bool operator==(const Diagnostic&) const = default;
};

/// `file:line:column`, as far as those are known, or `file: key.path`.
std::string to_string(const SourcePosition& where);

/// `file:line:column: message`, then the line and a caret where there is one. No final newline.
std::string to_string(const Diagnostic& diagnostic);

/// Thrown for bad input, and for nothing else: the command line turns it into exit status 2.
class InputError : public std::runtime_error {
 public:
  explicit InputError(Diagnostic diagnostic);
  InputError(SourcePosition where, std::string message);
  /// For code that does not know where its argument was written. See `with_source_location`.
  explicit InputError(std::string message);

  const Diagnostic& diagnostic() const { return diagnostic_; }

 private:
  Diagnostic diagnostic_;
};

/// Calls `work`, and gives `where` to any InputError from it that has no place of its own.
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
