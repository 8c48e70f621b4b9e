#pragma once

#include <array>
#include <bit>
#include <string>

namespace roadtest::carla {

static_assert(std::endian::native == std::endian::little, "CARLA's files are little-endian");

/// Appends each number's bytes, with no padding, as CARLA's files have them.
template <class... Numbers>
void append_numbers(std::string& out, Numbers... numbers) {
  (out.append(std::bit_cast<std::array<char, sizeof(Numbers)>>(numbers).data(), sizeof(Numbers)), ...);
}

}  // namespace roadtest::carla
