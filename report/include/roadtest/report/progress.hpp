#pragma once

#include <chrono>
#include <cstddef>
#include <iosfwd>
#include <string_view>

namespace roadtest {

/// A one-line progress bar on a terminal. It appears only after half a second.
class Progress {
 public:
  /// With a null `terminal`, nothing is printed.
  explicit Progress(std::ostream* terminal) : terminal_(terminal) {}
  ~Progress() { clear(); }
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  /// Redraws the bar at most ten times a second, so it may be called for every step.
  void show(std::size_t done, std::size_t total, std::string_view note = {});
  /// Erases the bar. Call before printing anything else.
  void clear();

 private:
  using Clock = std::chrono::steady_clock;

  std::ostream* terminal_;
  Clock::time_point next_ = Clock::now() + std::chrono::milliseconds(500);
  bool showing_ = false;
};

}  // namespace roadtest
