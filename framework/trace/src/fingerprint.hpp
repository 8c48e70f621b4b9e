#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <string_view>

/// A quick 64-bit hash. Its four lanes do not wait for each other, so a processor runs them side by side.
namespace roadtest::fingerprint {

using Lanes = std::array<std::uint64_t, 4>;

/// One to one in each argument, so a change to a single word always changes the lane.
constexpr std::uint64_t mixed(std::uint64_t lane, std::uint64_t word) {
  constexpr std::uint64_t golden_ratio = 0x9E3779B97F4A7C15;
  return std::rotl(lane ^ word, 29) * golden_ratio + 1;
}

constexpr void add(Lanes& lanes, std::uint64_t a, std::uint64_t b, std::uint64_t c, std::uint64_t d) {
  lanes = {mixed(lanes[0], a), mixed(lanes[1], b), mixed(lanes[2], c), mixed(lanes[3], d)};
}

void add(Lanes& lanes, std::string_view bytes);

std::uint64_t digest(const Lanes& lanes);

}  // namespace roadtest::fingerprint
