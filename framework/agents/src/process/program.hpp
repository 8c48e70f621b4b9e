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

  /// Negative once it is closed, which `poll` skips.
  int number() const { return number_; }
  bool is_open() const { return number_ >= 0; }
  void close();

 private:
  int number_ = -1;
};

/// A running program that answers each line with a line. It has a process group of its own, and the whole
/// group is killed when this is destroyed, or (on Linux) when our own process dies.
class Program {
 public:
  /// Throws InputError when it cannot be started.
  Program(std::span<const std::string> command, const std::filesystem::path& folder);
  /// Closes its input, and gives it a moment to end by itself.
  ~Program();
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;

  /// The answer, without its newline. Throws AgentFailure, with what the
  /// program did in place of answering: "exited with status 3".
  std::string ask(std::string_view question, double timeout);

  /// Kills it at once, and returns the last lines of its standard error.
  std::string abort();

 private:
  using Clock = std::chrono::steady_clock;

  /// Waits briefly for any pipe to be ready, and then moves what bytes it can.
  void pump(std::string_view& unsent, std::chrono::milliseconds patience);
  /// Reads its output if some comes within a moment, without going to sleep. Returns whether any did.
  bool watch_output();
  bool read_errors();
  /// How it ended, if it has. It stays a zombie, so that its id cannot pass to another process.
  std::optional<std::string> ending() const;
  void kill();

  pid_t id_ = 0;  ///< 0 once it is gone.
  Descriptor input_;
  Descriptor input_reader_;  ///< Kept open, so that writing to a program that died raises no SIGPIPE.
  Descriptor output_;
  Descriptor errors_;
  Descriptor lifeline_;
  std::string received_;
  std::string last_errors_;
  Clock::time_point rest_until_;  ///< Of `watch_output`.
};

}  // namespace roadtest::process
