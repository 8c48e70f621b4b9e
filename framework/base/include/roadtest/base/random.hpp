#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace roadtest {

/// The minimal-standard generator, with draws that are the same on every machine and standard library.
class Random {
 public:
  /// Takes the state as it is. Small seeds start with small draws, so prefer `Random::stream`.
  explicit Random(std::uint64_t seed) : state_(seed % modulus == 0 ? 1 : seed % modulus) {}

  /// The stream of one actor or purpose. Adding another name to a scenario does not disturb it.
  static Random stream(std::uint64_t seed, std::string_view name);

  /// From 1 to 2^31 - 2.
  std::uint32_t next() {
    state_ = state_ * multiplier % modulus;
    return static_cast<std::uint32_t>(state_);
  }

  /// In [0, 1).
  double uniform() { return (next() - 1) / 2147483648.0; }
  double uniform(double low, double high) { return low + (high - low) * uniform(); }

  /// An index below `count`, which must not be 0.
  std::size_t below(std::size_t count) {
    return static_cast<std::size_t>(uniform() * static_cast<double>(count));
  }

 private:
  static constexpr std::uint64_t multiplier = 48271;
  static constexpr std::uint64_t modulus = 2147483647;

  std::uint64_t state_;
};

}  // namespace roadtest
