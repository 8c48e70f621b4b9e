#pragma once

#include <cstddef>

/// What one map may hold.
namespace roadtest::map_limits {

inline constexpr double road_length = 100e3;
inline constexpr double total_lane_length = 50'000e3;
inline constexpr double coordinate = 1e8;
inline constexpr double lane_width = 1000;
inline constexpr double geometry_turns = 100;  ///< Whole turns of one arc or spiral.
inline constexpr std::size_t lanes_per_side = 64;
/// A few bytes can ask for any number of points, records or copies. These keep the work in step with the
/// file.
inline constexpr std::size_t details = 1'000'000;
inline constexpr std::size_t bytes_per_further_detail = 10;
inline constexpr std::size_t warnings = 100;          ///< Any more are only counted.
inline constexpr std::size_t lanes_walked = 100'000;  ///< By one call of `next` or `previous`.
inline constexpr std::size_t forks_walked = 1000;     ///< On one of its ways.

}  // namespace roadtest::map_limits
