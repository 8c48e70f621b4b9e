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
  Source(std::string name, std::string_view text, std::size_t file_bytes);

  [[noreturn]] void fail(FileOffset where, std::string message) const;
  void warn(FileOffset where, std::string message);
  std::vector<Diagnostic> warnings() const;
  /// Counts details that are made of a road's records, and refuses the map when it has too many for its file.
  void add_details(double count, FileOffset where, std::string_view road);

 private:
  SourcePosition position(FileOffset where) const;

  std::string name_;
  std::string_view text_;
  std::vector<Diagnostic> warnings_;
  std::size_t unlisted_ = 0;
  std::size_t most_details_;
  double details_ = 0;
};

}  // namespace roadtest
