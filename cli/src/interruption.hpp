#pragma once

#include <chrono>
#include <csignal>
#include <optional>

namespace roadtest::cli {

/// Tells long work to wind up: after a time, or on the first Ctrl-C or SIGTERM. A second one ends the
/// process. Only one may live at a time.
class Interruption {
 public:
  explicit Interruption(std::optional<double> seconds = std::nullopt);
  ~Interruption();
  Interruption(const Interruption&) = delete;
  Interruption& operator=(const Interruption&) = delete;

  /// Any thread may ask.
  bool due() const;
  static bool signalled();

 private:
  std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
  std::optional<double> seconds_;
  struct sigaction on_interrupt_{};
  struct sigaction on_terminate_{};
};

}  // namespace roadtest::cli
