#include "roadtest/sensors/image.hpp"

#include <cmath>

#include <gtest/gtest.h>
#include <png.h>

namespace roadtest::image_test {
namespace {

Pixel converted(Pixel pixel, ColorConverter converter) {
  Image image{1, 1, {pixel}};
  convert(image, converter);
  return image.pixels[0];
}

TEST(Image, ConvertsAsCarlaDoes) {
  const Pixel quarter_of_the_range{.b = 64};
  EXPECT_NEAR(depth_of(quarter_of_the_range), 250, 1e-4);
  EXPECT_EQ(converted(quarter_of_the_range, ColorConverter::raw), quarter_of_the_range);
  EXPECT_EQ(converted(quarter_of_the_range, ColorConverter::depth), (Pixel{64, 64, 64}));
  EXPECT_NEAR(converted(quarter_of_the_range, ColorConverter::logarithmic_depth).g,
              255 * (1 + std::log(0.25) / 5.70378), 0.5);
  EXPECT_EQ(converted({}, ColorConverter::logarithmic_depth), (Pixel{1, 1, 1}));
  EXPECT_EQ(converted({.r = 12}, ColorConverter::city_scapes_palette), (Pixel{.b = 60, .g = 20, .r = 220}));
  EXPECT_EQ(converted({.r = 29 + 24}, ColorConverter::city_scapes_palette),
            (Pixel{.b = 50, .g = 234, .r = 157}));
}

TEST(Image, APngHoldsThePixelsExactly) {
  const std::string bytes = encode_png({2, 1, {{.b = 1, .g = 2, .r = 3}, {.b = 250, .g = 0, .r = 128}}});
  png_image png{.version = PNG_IMAGE_VERSION};
  ASSERT_NE(png_image_begin_read_from_memory(&png, bytes.data(), bytes.size()), 0);
  png.format = PNG_FORMAT_RGBA;
  std::vector<std::uint8_t> rgba(PNG_IMAGE_SIZE(png));
  ASSERT_NE(png_image_finish_read(&png, nullptr, rgba.data(), 0, nullptr), 0);
  EXPECT_EQ(rgba, (std::vector<std::uint8_t>{3, 2, 1, 255, 128, 0, 250, 255}));
}

}  // namespace
}  // namespace roadtest::image_test
