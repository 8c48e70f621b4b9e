#pragma once

#include <chrono>
#include <cstddef>
#include <iosfwd>
#include <string_view>

namespace roadtest {

/// One line on a terminal that says how far long work has come. Short work shows nothing.
class Progress {
 public:
  /// With no terminal, it does nothing.
  explicit Progress(std::ostream* terminal) : terminal_(terminal) {}
  ~Progress() { clear(); }
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  /// Cheap enough to call for every step of the work.
  void show(std::size_t done, std::size_t total, std::string_view note = {});
  /// Call it before printing anything else.
  void clear();

 private:
  using Clock = std::chrono::steady_clock;

  std::ostream* terminal_;
  Clock::time_point next_ = Clock::now() + std::chrono::milliseconds(500);
  bool showing_ = false;
};

}  // namespace roadtest
