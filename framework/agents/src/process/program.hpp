#pragma once

#include <chrono>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "descriptor.hpp"
#include "supervisor.hpp"

namespace roadtest::process {

/// A child process that answers each line with a line. It is killed, with all that it started, when this
/// object is destroyed or the parent process dies.
class Program {
 public:
  /// Throws InputError when the program cannot be started.
  Program(std::span<const std::string> command, const std::filesystem::path& folder);
  /// Closes the program's standard input, and gives it a second to exit before killing it.
  ~Program();
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;

  /// Sends one line, and returns the answer without its newline. Throws AgentFailure with what the program
  /// did instead of answering, such as "exited with status 3".
  std::string ask(std::string_view question, double timeout);

  /// Kills the program at once, and returns the last lines of its standard error.
  std::string abort();

 private:
  using Clock = std::chrono::steady_clock;

  /// Writes what it can of `unsent`, and reads any output that comes within `max_wait`.
  void transfer(std::string_view& unsent, std::chrono::milliseconds max_wait);
  /// Busy-waits briefly for the program's output. Returns true if any was read.
  bool spin_for_output();
  bool read_errors();

  Descriptor input_;
  Descriptor input_reader_;  ///< Kept open, so that writing to a program that died raises no SIGPIPE.
  Descriptor output_;
  Descriptor errors_;
  std::optional<Supervisor> supervisor_;  ///< Empty once the program has been killed.
  std::string received_;
  std::string last_errors_;
  Clock::time_point back_off_until_;  ///< `spin_for_output` does nothing before this time.
};

}  // namespace roadtest::process
