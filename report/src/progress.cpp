#include "roadtest/report/progress.hpp"

#include <algorithm>
#include <ostream>
#include <utility>

#include <fmt/core.h>

namespace roadtest {

void Progress::show(std::size_t done, std::size_t total, std::string_view note) {
  if (terminal_ == nullptr || Clock::now() < next_) return;
  next_ = Clock::now() + std::chrono::milliseconds(100);
  showing_ = true;
  constexpr std::size_t width = 24;
  const std::size_t filled = std::min(done, total) * width / std::max<std::size_t>(total, 1);
  *terminal_ << fmt::format("\r\x1b[K[{:<{}}] {}/{} {}", std::string(filled, '#'), width, done, total, note)
             << std::flush;
}

void Progress::clear() {
  if (std::exchange(showing_, false)) *terminal_ << "\r\x1b[K" << std::flush;
}

}  // namespace roadtest
