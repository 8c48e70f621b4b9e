#pragma once

#include <optional>
#include <string_view>

#include "roadtest/geometry/units.hpp"

namespace roadtest::dsl {

/// The least and the greatest that a number can be. False is 0 and true is 1.
struct ValueRange {
  double low = -infinity;
  double high = infinity;
};

/// A function of two numbers that is monotonic in each.
using Operation = double (*)(double, double);

/// The operation of `math.min`, `math.max`, `+`, `-`, `*`, `/` or an ordering; null for any other name.
Operation monotonic_operation(std::string_view name);

ValueRange combine(Operation operation, ValueRange left, ValueRange right);

/// The values that decide a claim with bounds: those inside the bounds, or for `always` those outside.
struct DecisiveValues {
  std::optional<double> above;
  std::optional<double> below;
  bool are_inside = false;

  /// If every value of the interval is decisive, the end that is nearest to a bound.
  std::optional<double> deciding_end(ValueRange value) const;
};

}  // namespace roadtest::dsl
