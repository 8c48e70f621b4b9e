#include "roadtest/geometry/exponential.hpp"

#include <cmath>
#include <numbers>

#include "roadtest/geometry/units.hpp"

namespace roadtest {
namespace {

// The logarithm of 2 in two parts. The first has 32 bits, so its multiples by an exponent are exact.
constexpr double ln2_high = 0.6931471803691238;
constexpr double ln2_low = 1.9082149292705877e-10;

}  // namespace

double exponential(double x) {
  constexpr double beyond_doubles = 746;
  if (std::isnan(x)) return x;
  if (std::abs(x) > beyond_doubles) return x > 0 ? infinity : 0;
  const auto doublings = static_cast<int>(x * std::numbers::log2e + std::copysign(0.5, x));
  const double rest = (x - doublings * ln2_high) - doublings * ln2_low;
  double taylor = 1;
  for (int term = 13; term > 0; --term) taylor = 1 + taylor * rest * (1.0 / term);
  return std::ldexp(taylor, doublings);
}

double logarithm(double x) {
  if (!(x > 0)) return x == 0 ? -infinity : std::nan("");
  if (x == infinity) return x;
  int exponent = 0;
  double mantissa = std::frexp(x, &exponent);
  if (mantissa < std::numbers::sqrt2 / 2) {
    mantissa *= 2;
    --exponent;
  }
  // ln m = 2 artanh((m - 1) / (m + 1)), by its series.
  const double ratio = (mantissa - 1) / (mantissa + 1);
  double series = 0;
  for (int odd = 21; odd > 0; odd -= 2) series = 1.0 / odd + series * ratio * ratio;
  return exponent * ln2_high + (2 * ratio * series + exponent * ln2_low);
}

}  // namespace roadtest
