#pragma once

#include <string>

#include "roadtest/model/frame.hpp"

namespace roadtest {

/// A fingerprint of a run's Frames, and of nothing else.
class TraceHash {
 public:
  void add(const Frame& frame);
  /// Sixteen hexadecimal digits.
  std::string text() const;
};

}  // namespace roadtest
