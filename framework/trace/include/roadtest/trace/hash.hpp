#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>

#include "roadtest/model/frame.hpp"

namespace roadtest {

/// A fingerprint of a run's Frames, and of nothing else. It is the same on every machine, and tells runs
/// apart that differ by accident; it is no defence against forgery.
class TraceHash {
 public:
  void add(const Frame& frame);
  /// Sixteen hexadecimal digits.
  std::string text() const;

 private:
  std::array<std::uint64_t, 4> lanes_{};
  std::size_t cast_seen_ = 0;
  std::string scratch_;
};

}  // namespace roadtest
