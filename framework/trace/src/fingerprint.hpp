#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <string_view>

/// A fast 64-bit hash. Its four accumulators are independent, so a processor updates them in parallel.
namespace roadtest::fingerprint {

using Accumulators = std::array<std::uint64_t, 4>;

/// Mixes a word into an accumulator. Bijective in each argument, so changing one word always changes the
/// result.
constexpr std::uint64_t mixed(std::uint64_t accumulator, std::uint64_t word) {
  constexpr std::uint64_t golden_ratio = 0x9E3779B97F4A7C15;
  return std::rotl(accumulator ^ word, 29) * golden_ratio + 1;
}

constexpr void add(Accumulators& state, std::uint64_t a, std::uint64_t b, std::uint64_t c, std::uint64_t d) {
  state = {mixed(state[0], a), mixed(state[1], b), mixed(state[2], c), mixed(state[3], d)};
}

void add(Accumulators& state, std::string_view bytes);

std::uint64_t digest(const Accumulators& state);

}  // namespace roadtest::fingerprint
