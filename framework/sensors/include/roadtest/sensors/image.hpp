#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace roadtest {

/// Four bytes in CARLA's order.
struct Pixel {
  std::uint8_t b = 0;
  std::uint8_t g = 0;
  std::uint8_t r = 0;
  std::uint8_t a = 255;

  bool operator==(const Pixel&) const = default;
};

/// A camera's picture, encoded as CARLA does. A depth image has a planar distance in each pixel. A semantic
/// image has the Tag in `r`, and an instance image also the id's low byte in `g` and its second in `b`.
struct Image {
  int width = 0;
  int height = 0;
  std::vector<Pixel> pixels;  ///< Row by row, from the top.

  const Pixel& at(int x, int y) const { return pixels[static_cast<std::size_t>(y) * width + x]; }
  bool operator==(const Image&) const = default;
};

/// Metres to a camera's far plane, which is also the depth of the sky.
inline constexpr double far_plane = 1000;
inline constexpr std::uint32_t largest_depth_code = (1U << 24) - 1;

/// The metres that a depth image's pixel stands for.
constexpr double depth_of(Pixel pixel) {
  return far_plane * (pixel.r + 256 * pixel.g + 65536 * pixel.b) / largest_depth_code;
}

/// CARLA's ways to make a depth or a semantic image fit for the eye, with its numbers.
enum class ColorConverter : std::uint8_t { raw, depth, logarithmic_depth, city_scapes_palette };

void convert(Image& image, ColorConverter converter);

/// The bytes of a PNG file.
std::string encode_png(const Image& image);

}  // namespace roadtest
