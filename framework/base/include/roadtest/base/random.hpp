#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace roadtest {

/// The MINSTD (Park-Miller) generator, whose draws are the same on every machine and standard library.
class Random {
 public:
  /// Uses the seed unhashed. Small seeds then start with small draws, so prefer `Random::stream`.
  explicit Random(std::uint64_t seed) : state_(seed % modulus == 0 ? 1 : seed % modulus) {}

  /// An independent generator for one actor or purpose. Its draws depend only on `seed` and `name`.
  static Random stream(std::uint64_t seed, std::string_view name);

  /// The next raw draw, from 1 to 2^31 - 2.
  std::uint32_t next() {
    state_ = state_ * multiplier % modulus;
    return static_cast<std::uint32_t>(state_);
  }

  /// A uniform draw from [0, 1).
  double uniform() { return (next() - 1) / 2147483648.0; }
  double uniform(double low, double high) { return low + (high - low) * uniform(); }

  /// A draw with mean 0 and deviation 1 from the Irwin-Hall distribution, which is nearly normal. Unlike the
  /// Box-Muller transform it needs no logarithm, whose last bit varies with the C library.
  double normal() {
    constexpr int terms = 12;
    double sum = 0;
    for (int i = 0; i < terms; ++i) sum += uniform();
    return sum - terms / 2.0;
  }

  /// A uniformly drawn index below `count`, which must not be 0.
  std::size_t below(std::size_t count) {
    return static_cast<std::size_t>(uniform() * static_cast<double>(count));
  }

 private:
  static constexpr std::uint64_t multiplier = 48271;
  static constexpr std::uint64_t modulus = 2147483647;

  std::uint64_t state_;
};

}  // namespace roadtest
