#pragma once

#include <cstdint>

namespace roadtest::camera {

inline constexpr int noise_side = 256;

/// A tile of fractal value noise, row by row. A texel's four bytes hold its own value, that to its right,
/// that below it and that below to the right, so that one load serves a bilinear lookup.
const std::uint32_t* noise_texels();

}  // namespace roadtest::camera
