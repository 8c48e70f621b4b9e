#pragma once

#include <filesystem>
#include <functional>
#include <iosfwd>
#include <string>

#include "roadtest/cli/command_line.hpp"

namespace roadtest::cli {

/// Where an option such as `--json` sends its result: a file, standard output for `-`, or nowhere.
struct Output {
  std::string path;

  bool wanted() const { return !path.empty(); }
  bool is_standard() const { return path == "-"; }

  /// Throws InputError if the file cannot be written, without changing the file. Call before long work, to
  /// fail early.
  void check() const;
  /// Sends what `writer` writes to this output. An existing file is replaced only once the new one is
  /// complete.
  void write(const Console& console, const std::function<void(std::ostream&)>& writer) const;
};

}  // namespace roadtest::cli
