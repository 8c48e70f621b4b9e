#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>

#include "roadtest/model/frame.hpp"

namespace roadtest {

/// A non-cryptographic hash of a run's Frames, the same on every machine.
class TraceHash {
 public:
  void add(const Frame& frame);
  /// The hash as sixteen hexadecimal digits.
  std::string text() const;

 private:
  std::array<std::uint64_t, 4> state_{};
  std::size_t actors_hashed_ = 0;
  std::string scratch_;
};

}  // namespace roadtest
