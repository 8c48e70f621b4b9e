#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include <sys/types.h>

namespace roadtest::cli {

/// A user's command, which shares this process's standard streams and its terminal.
class ChildProcess {
 public:
  /// `variable` is one more for its environment, as `NAME=VALUE`. Throws InputError if it cannot be started.
  ChildProcess(std::vector<std::string> command, std::string variable, bool prints_to_standard_error);
  /// Kills the process, if it still runs.
  ~ChildProcess();
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;

  bool has_ended();
  /// Call it again and again. A Ctrl-C has reached the process too, so it gets time to tidy up before
  /// SIGTERM, and then before SIGKILL.
  void urge_to_end();
  /// Once it has ended: how, unless that was with status 0.
  std::optional<std::string> failure() const;

 private:
  std::string program_;
  pid_t pid_ = 0;
  std::optional<int> status_;
  std::optional<std::chrono::steady_clock::time_point> urged_since_;
  int last_signal_ = 0;
};

}  // namespace roadtest::cli
