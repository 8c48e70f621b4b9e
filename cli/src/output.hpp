#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <iosfwd>
#include <map>
#include <set>
#include <string>

#include "roadtest/cli/command_line.hpp"

namespace roadtest::cli {

/// The kinds of file that a user would not want to lose. `results` are the JSON that `merge` reads, a
/// `table` is what `--csv` writes, and `readings` are the CSV of `render`.
enum class FileKind : std::uint8_t {
  other,
  scenario,
  map,
  routes,
  trace,
  recording,
  program,
  results,
  json,
  junit,
  page,
  table,
  readings
};

/// Throws InputError if `file` holds one of those kinds, and `written` is another. This catches `--json
/// *.yaml`, where the shell makes the first scenario the output, and so no input.
void require_replaceable(const std::filesystem::path& file, FileKind written);

/// Where an option such as `--json` sends its result: a file, standard output for `-`, or nowhere.
struct Output {
  std::string path;
  FileKind kind =
      FileKind::other;  ///< What is written. It may replace a file of its own kind, or of no known kind.

  bool wanted() const { return !path.empty(); }
  bool is_standard() const { return path == "-"; }

  /// Throws InputError if the file cannot be written or must be kept, without changing the file. Call before
  /// long work, to fail early.
  void check() const;
  /// Sends what `writer` writes to this output. An existing file is replaced only once the new one is
  /// complete.
  void write(const Console& console, const std::function<void(std::ostream&)>& writer) const;
};

/// The files that one command reads and writes. No output may be an input or another output, however their
/// paths are spelt or linked.
class FileClaims {
 public:
  /// Throws InputError if the file is an output.
  void add_input(const std::filesystem::path& file);
  /// `option` is what asks for the file, such as `--json`. Throws InputError if the file is an input or an
  /// output already, or if one output would be another's folder.
  void add_output(const std::string& option, const std::filesystem::path& file);
  /// True if any of the outputs exists already.
  bool replaces_a_file() const;

 private:
  struct Writer {
    std::string option;
    std::filesystem::path file;
  };

  std::set<std::string> inputs_;  ///< Each is a `file_identity`, as the keys of `outputs_` are.
  std::map<std::string, Writer> outputs_;
  std::map<std::string, Writer> folders_;  ///< Every folder above an output.
};

}  // namespace roadtest::cli
