#include "roadtest/sensors/image.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include <png.h>

#include "roadtest/geometry/exponential.hpp"
#include "roadtest/sensors/tag.hpp"

namespace roadtest {
namespace {

Pixel grey_pixel(double share) {
  const auto level = static_cast<std::uint8_t>(std::lround(share * 255));
  return {level, level, level};
}

Pixel converted(Pixel pixel, ColorConverter converter) {
  constexpr double log_range = 5.70378;  // The logarithm of 300: all within 3.3 m is black.
  switch (converter) {
    case ColorConverter::raw:
      break;
    case ColorConverter::depth:
      return grey_pixel(depth_of(pixel) / far_plane);
    case ColorConverter::logarithmic_depth:
      return grey_pixel(std::clamp(1 + logarithm(depth_of(pixel) / far_plane) / log_range, 0.005, 1.0));
    case ColorConverter::city_scapes_palette: {
      const Colour colour = colour_of(static_cast<Tag>(pixel.r % tag_count));
      return {colour.b, colour.g, colour.r};
    }
  }
  return pixel;
}

}  // namespace

void convert(Image& image, ColorConverter converter) {
  for (Pixel& pixel : image.pixels) pixel = converted(pixel, converter);
}

std::string encode_png(const Image& image) {
  png_image png{.version = PNG_IMAGE_VERSION,
                .width = static_cast<png_uint_32>(image.width),
                .height = static_cast<png_uint_32>(image.height),
                .format = PNG_FORMAT_BGRA};
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(png);
  std::string bytes(size, '\0');
  if (png_image_write_to_memory(&png, bytes.data(), &size, 0, image.pixels.data(), 0, nullptr) == 0)
    throw std::runtime_error(std::string("cannot encode a PNG: ") + png.message);
  bytes.resize(size);
  return bytes;
}

}  // namespace roadtest
