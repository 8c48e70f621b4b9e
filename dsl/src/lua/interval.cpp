#include "lua/interval.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace roadtest::dsl {
namespace {

double quotient(double a, double b) { return a / b; }

}  // namespace

Operation monotonic_operation(std::string_view name) {
  if (name == "math.min") return [](double a, double b) { return std::min(a, b); };
  if (name == "math.max") return [](double a, double b) { return std::max(a, b); };
  if (name == "+") return [](double a, double b) { return a + b; };
  if (name == "-") return [](double a, double b) { return a - b; };
  if (name == "*") return [](double a, double b) { return a * b; };
  if (name == "<") return [](double a, double b) { return a < b ? 1.0 : 0.0; };
  if (name == ">") return [](double a, double b) { return a > b ? 1.0 : 0.0; };
  if (name == "<=") return [](double a, double b) { return a <= b ? 1.0 : 0.0; };
  if (name == ">=") return [](double a, double b) { return a >= b ? 1.0 : 0.0; };
  return name == "/" ? quotient : nullptr;
}

ValueRange combine(Operation operation, ValueRange left, ValueRange right) {
  if (operation == quotient && right.low <= 0 && right.high >= 0) return {};
  const std::array corners{operation(left.low, right.low), operation(left.low, right.high),
                           operation(left.high, right.low), operation(left.high, right.high)};
  if (std::ranges::any_of(corners, [](double corner) { return std::isnan(corner); })) return {};
  return {std::ranges::min(corners), std::ranges::max(corners)};
}

std::optional<double> DecisiveValues::deciding_end(ValueRange value) const {
  if (are_inside) {
    if ((!above || value.low > *above) && (!below || value.high < *below))
      return below ? value.high : value.low;
  } else {
    if (above && value.high <= *above) return value.high;
    if (below && value.low >= *below) return value.low;
  }
  return std::nullopt;
}

}  // namespace roadtest::dsl
