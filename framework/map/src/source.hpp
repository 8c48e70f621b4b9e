#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "roadtest/base/diagnostic.hpp"

namespace roadtest {

/// Where an element stands in its file, in bytes.
enum class FileOffset : std::ptrdiff_t { unknown = -1 };

/// The file that is being read, and what has been found wrong with it.
class Source {
 public:
  /// With an empty `text`, messages have no line.
  Source(std::string name, std::string_view text) : name_(std::move(name)), text_(text) {}

  [[noreturn]] void fail(FileOffset where, std::string message) const;
  void warn(FileOffset where, std::string message);
  std::vector<Diagnostic> warnings() const;

 private:
  SourcePosition position(FileOffset where) const;

  std::string name_;
  std::string_view text_;
  std::vector<Diagnostic> warnings_;
  std::size_t unlisted_ = 0;
};

}  // namespace roadtest
