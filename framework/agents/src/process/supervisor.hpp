#pragma once

#include <array>
#include <filesystem>
#include <optional>
#include <span>
#include <string>

#include <sys/types.h>

#include "descriptor.hpp"

namespace roadtest::process {

/// Runs a program under a forked process that is its child subreaper (see prctl(2)). Whatever the program
/// starts stays that process's descendant, in any process group or session, and is killed by it when this
/// object is destroyed or the host process dies.
class Supervisor {
 public:
  /// `streams` become the program's standard input, output and error. Throws InputError when the program
  /// cannot be started.
  Supervisor(std::span<const std::string> command, const std::filesystem::path& folder,
             const std::array<int, 3>& streams);
  ~Supervisor() { kill(); }
  Supervisor(const Supervisor&) = delete;
  Supervisor& operator=(const Supervisor&) = delete;

  /// How the program ended, such as "exited with status 3", if it has.
  const std::optional<std::string>& ending();

 private:
  /// Kills the program and all its descendants, and waits until they are gone.
  void kill();

  pid_t id_ = 0;         ///< The supervising process.
  Descriptor lifeline_;  ///< A pipe that closes however the host dies, which tells the supervisor so.
  Descriptor reports_;   ///< Carries two ints: the error number of the start, then the program's wait status.
  std::optional<std::string> ending_;
};

}  // namespace roadtest::process
