#pragma once

#include <algorithm>
#include <compare>
#include <cstdint>
#include <limits>
#include <stdexcept>

namespace roadtest {

/// An integer cost with saturating addition. Sums past the signed 64-bit range become one `overflow` value
/// that sorts last, so an overflowing path never beats a valid one.
class ExactCost {
 public:
  constexpr ExactCost() = default;
  /// `value` must not be negative.
  constexpr explicit ExactCost(std::int64_t value) : value_(static_cast<std::uint64_t>(value)) {}

  constexpr bool overflowed() const { return value_ == overflow; }

  /// Throws std::overflow_error if the cost has overflowed.
  constexpr std::int64_t value() const {
    if (overflowed()) throw std::overflow_error("the least cost does not fit in 64 bits");
    return static_cast<std::int64_t>(value_);
  }

  friend constexpr ExactCost operator+(ExactCost a, ExactCost b) {
    a.value_ += std::min(b.value_, overflow - a.value_);
    return a;
  }
  auto operator<=>(const ExactCost&) const = default;

 private:
  static constexpr std::uint64_t overflow = std::uint64_t{std::numeric_limits<std::int64_t>::max()} + 1;

  std::uint64_t value_ = 0;
};

}  // namespace roadtest
