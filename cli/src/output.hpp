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

  /// Call it before long work. Throws InputError when the file cannot be written, and leaves it as it is.
  void check() const;
  /// Replaces the file only once all of it is written.
  void write(const Console& console, const std::function<void(std::ostream&)>& writer) const;
};

/// Throws InputError when no file can be written in this folder. Does not leave behind one that was not
/// there.
void check_folder(const std::filesystem::path& folder);

}  // namespace roadtest::cli
