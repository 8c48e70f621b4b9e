#include "roadtest/geometry/angle.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>

#include "roadtest/geometry/units.hpp"

namespace roadtest {
namespace {

/// Taylor coefficients of the cosine (`first` 0) or of the sine over x (`first` 1), in powers of x².
constexpr std::array<double, 9> taylor(int first) {
  std::array<double, 9> terms{1};
  for (int i = 1; i < 9; ++i) terms[i] = -terms[i - 1] / ((first + 2 * i - 1) * (first + 2 * i));
  return terms;
}

/// Evaluates a polynomial by Estrin's scheme, whose products can run in parallel, unlike Horner's.
[[gnu::always_inline]] inline double evaluate(const std::array<double, 9>& c, double x) {
  const double x2 = x * x;
  const double x4 = x2 * x2;
  const double low = (c[1] + c[2] * x) + (c[3] + c[4] * x) * x2;
  const double high = (c[5] + c[6] * x) + (c[7] + c[8] * x) * x2;
  return c[0] + x * (low + high * x4);
}

/// The arctangent of a ratio in [0, 1], by a Taylor series around the nearest multiple of 0.25.
double arctangent(double ratio) {
  static constexpr std::array at_quarters{0.0, 0.24497866312686414, 0.4636476090008061, 0.6435011087932844,
                                          pi / 4};
  static constexpr std::array series{1.0,       -1.0 / 3, 1.0 / 5,   -1.0 / 7, 1.0 / 9,
                                     -1.0 / 11, 1.0 / 13, -1.0 / 15, 1.0 / 17};
  const int quarters = (static_cast<int>(ratio * 8) + 1) / 2;
  if (quarters == 0) return ratio * evaluate(series, ratio * ratio);
  const double knot = quarters * 0.25;
  const double rest = (ratio - knot) / (1 + ratio * knot);
  return at_quarters[quarters] + rest * evaluate(series, rest * rest);
}

}  // namespace

Vec2 direction(double angle) {
  static constexpr auto cosine = taylor(0);
  static constexpr auto sine = taylor(1);
  // Cody-Waite range reduction: pi / 2 in two parts. The first has 33 bits, so its multiples up to 2^20 are
  // exact.
  constexpr double quarter_turn_high = 1.5707963267341256;
  constexpr double quarter_turn_low = 6.077100506506192e-11;
  constexpr double largest_exact = 1e6;

  if (!std::isfinite(angle)) return {std::nan(""), std::nan("")};
  if (std::abs(angle) > largest_exact) angle = wrapped(angle);
  const auto quarters = static_cast<std::int32_t>(angle * (2 / pi) + std::copysign(0.5, angle));
  const double rest = (angle - quarters * quarter_turn_high) - quarters * quarter_turn_low;
  const Vec2 near{evaluate(cosine, rest * rest), rest * evaluate(sine, rest * rest)};
  const Vec2 turned = (quarters & 1) != 0 ? right_of(near) : near;
  return (quarters & 2) != 0 ? -turned : turned;
}

double angle_of(Vec2 v) {
  const double x = std::abs(v.x);
  const double y = std::abs(v.y);
  if (x == 0 && y == 0) return 0;
  const double ratio = y > x ? x / y : y / x;
  if (std::isnan(ratio)) return ratio;
  const double in_octant = arctangent(ratio);
  const double in_quadrant = y > x ? pi / 2 - in_octant : in_octant;
  return std::copysign(v.x < 0 ? pi - in_quadrant : in_quadrant, v.y);
}

double wrapped(double angle) { return std::abs(angle) <= pi ? angle : std::remainder(angle, 2 * pi); }

}  // namespace roadtest
