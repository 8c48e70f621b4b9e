#pragma once

#include <limits>
#include <numbers>

/// Internally every value is in metres, seconds and radians. These functions convert input and output.
namespace roadtest {

inline constexpr double pi = std::numbers::pi;
inline constexpr double infinity = std::numeric_limits<double>::infinity();

constexpr double from_degrees(double degrees) { return degrees * (pi / 180); }
constexpr double to_degrees(double radians) { return radians * (180 / pi); }
constexpr double from_kmh(double kmh) { return kmh / 3.6; }
constexpr double to_kmh(double metres_per_second) { return metres_per_second * 3.6; }
constexpr double from_mph(double mph) { return mph * 0.44704; }

}  // namespace roadtest
