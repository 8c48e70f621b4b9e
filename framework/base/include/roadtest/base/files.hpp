#pragma once

#include <cstddef>
#include <filesystem>
#include <fstream>
#include <string>

namespace roadtest {

/// Opens a file for reading. Throws InputError, with the reason, for a folder or a file that cannot be read.
std::ifstream open_file(const std::filesystem::path& file);

/// All the bytes of a file. Throws InputError as `open_file` does, and for more than `max_bytes`.
std::string read_file(const std::filesystem::path& file, std::size_t max_bytes);

/// A text file, decoded to UTF-8 as encoding.hpp describes. Throws InputError as `read_file` does.
std::string read_text_file(const std::filesystem::path& file, std::size_t max_bytes);

/// Writes a file atomically: to a temporary file that `commit` renames. Pipes and devices are written
/// directly.
class OutputFile {
 public:
  /// Makes any missing folders. Throws InputError at once when the path cannot be written.
  explicit OutputFile(std::filesystem::path file);
  /// Removes the temporary file, unless `commit` was called.
  ~OutputFile();
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  std::ostream& stream() { return stream_; }

  /// Closes the file and moves it into place. Throws InputError when any write failed.
  void commit();

 private:
  std::filesystem::path file_;
  std::filesystem::path temporary_;  ///< Empty when writing directly, and after `commit`.
  std::ofstream stream_;
};

}  // namespace roadtest
