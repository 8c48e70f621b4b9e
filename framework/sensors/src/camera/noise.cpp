#include "camera/noise.hpp"

#include <vector>

#include "camera/simd.hpp"

namespace roadtest::camera {
namespace {

/// From -0.5 to 0.5, with a random value at every `cell` texels.
float value_noise(int x, int y, int cell) {
  const int last = noise_side / cell - 1;
  const auto corner = [&](int right, int down) {
    return byte_of(scramble(((x / cell + right) & last) + cell * noise_side, (y / cell + down) & last), 2) -
           0.5F;
  };
  const auto eased = [&](int at) {
    const float share = static_cast<float>(at % cell) / static_cast<float>(cell);
    return share * share * (3 - 2 * share);
  };
  return mix(mix(corner(0, 0), corner(1, 0), eased(x)), mix(corner(0, 1), corner(1, 1), eased(x)), eased(y));
}

std::vector<std::uint32_t> make_noise_texels() {
  std::vector<std::uint32_t> values;
  for (int y = 0; y < noise_side; ++y) {
    for (int x = 0; x < noise_side; ++x) {
      const float sum = 0.5F + 0.55F * value_noise(x, y, 16) + 0.42F * value_noise(x, y, 8) +
                        0.3F * value_noise(x, y, 4) + 0.22F * value_noise(x, y, 2) +
                        0.16F * value_noise(x, y, 1);
      values.push_back(static_cast<std::uint32_t>(saturate(sum) * 255));
    }
  }
  const auto at = [&](int x, int y) { return values[y % noise_side * noise_side + x % noise_side]; };
  std::vector<std::uint32_t> texels;
  for (int y = 0; y < noise_side; ++y) {
    for (int x = 0; x < noise_side; ++x)
      texels.push_back(at(x, y) | at(x + 1, y) << 8 | at(x, y + 1) << 16 | at(x + 1, y + 1) << 24);
  }
  return texels;
}

}  // namespace

const std::uint32_t* noise_texels() {
  static const std::vector<std::uint32_t> texels = make_noise_texels();
  return texels.data();
}

}  // namespace roadtest::camera
