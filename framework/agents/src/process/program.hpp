#pragma once

#include <chrono>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include <sys/types.h>

namespace roadtest::process {

/// Owns one file descriptor.
class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() { close(); }

  /// The descriptor's number; negative once closed, which makes `poll` skip it.
  int number() const { return number_; }
  bool is_open() const { return number_ >= 0; }
  void close();

 private:
  int number_ = -1;
};

/// A child process that answers each line with a line. It has its own process group, which is killed when
/// this object is destroyed or, on Linux, when the parent process dies.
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
  /// How the program ended, if it has. The process is left a zombie, so that its id cannot be reused.
  std::optional<std::string> exit_status() const;
  void kill();

  pid_t id_ = 0;  ///< The process id; 0 once the process has been reaped.
  Descriptor input_;
  Descriptor input_reader_;  ///< Kept open, so that writing to a program that died raises no SIGPIPE.
  Descriptor output_;
  Descriptor errors_;
  Descriptor parent_pipe_;  ///< Closing this pipe makes the kernel kill the process group.
  std::string received_;
  std::string last_errors_;
  Clock::time_point back_off_until_;  ///< `spin_for_output` does nothing before this time.
};

}  // namespace roadtest::process
