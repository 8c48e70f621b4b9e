#pragma once

#include <chrono>
#include <csignal>
#include <optional>

namespace roadtest::cli {

/// Signals that long work should stop: after a time limit, or on the first Ctrl-C or SIGTERM. A second signal
/// ends the process. Only one Interruption may exist at a time.
class Interruption {
 public:
  explicit Interruption(std::optional<double> seconds = std::nullopt);
  ~Interruption();
  Interruption(const Interruption&) = delete;
  Interruption& operator=(const Interruption&) = delete;

  /// True once a signal has arrived or the time limit has passed. Thread-safe.
  bool due() const;

 private:
  std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
  std::optional<double> seconds_;
  struct sigaction on_interrupt_{};
  struct sigaction on_terminate_{};
};

}  // namespace roadtest::cli
