#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "roadtest/base/diagnostic.hpp"

namespace roadtest {

/// An element's offset in the file's decoded text, in bytes.
enum class FileOffset : std::ptrdiff_t { unknown = -1 };

/// The OpenDRIVE file that is being read. Gives errors their line, and collects warnings.
class Source {
 public:
  /// `text` must outlive the Source.
  Source(std::string name, std::string_view text);

  [[noreturn]] void fail(FileOffset where, std::string message) const;
  void warn(FileOffset where, std::string message);
  std::vector<Diagnostic> warnings() const;
  /// Counts items generated for a road (curve points, lane records, stop lines, object corners). Throws
  /// InputError when their total passes the limit for a file of this size.
  void add_details(double count, FileOffset where, std::string_view road);

 private:
  SourcePosition position(FileOffset where) const;

  std::string name_;
  std::string_view text_;
  std::vector<Diagnostic> warnings_;
  std::size_t unlisted_ = 0;
  std::size_t max_details_;
  double details_ = 0;
};

}  // namespace roadtest
