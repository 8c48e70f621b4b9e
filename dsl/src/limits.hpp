#pragma once

#include <cstddef>
#include <cstdint>

/// What a scenario file may ask for. docs/limits.md gives these to users.
namespace roadtest::dsl::limits {

inline constexpr std::size_t file_bytes = 2'000'000;
inline constexpr std::size_t depth = 64;
/// With aliases and parameters expanded.
inline constexpr std::size_t values = 500'000;
inline constexpr std::size_t text_bytes = 32'000'000;
inline constexpr std::size_t cases = 100'000;
inline constexpr std::size_t swept_values = 1'000'000;  ///< Cases times parameters.
inline constexpr int extends_depth = 8;
inline constexpr std::size_t extends_in_a_file = 1000;
inline constexpr double ticks = 10'000'000;
inline constexpr std::int64_t actors = 20'000;
inline constexpr double shortest_step = 0.001;
inline constexpr double longest_step = 1;
inline constexpr double speed = 150;  ///< In m/s.
/// No quantity is larger, which keeps every product of a few of them finite.
inline constexpr double magnitude = 1e9;

/// In one Lua file, with functions: each of them runs the whole file again.
inline constexpr std::size_t lua_scenarios = 2000;
inline constexpr std::size_t lua_bytes = 128'000'000;
inline constexpr std::int64_t lua_load_instructions = 50'000'000;
inline constexpr std::int64_t lua_call_instructions = 5'000'000;
/// Backs up the instruction count, to which a library call over a huge string is a single step.
inline constexpr double lua_call_seconds = 3;

}  // namespace roadtest::dsl::limits
