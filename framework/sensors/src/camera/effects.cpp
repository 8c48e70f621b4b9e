#include "camera/effects.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "roadtest/base/random.hpp"
#include "roadtest/geometry/exponential.hpp"

namespace roadtest::camera {

void soften(Image& image, std::vector<Pixel>& scratch) {
  if (image.width < 3 || image.height < 3) return;
  scratch.resize(2 * static_cast<std::size_t>(image.width));  // The last two rows as they were.
  const std::ptrdiff_t stride = image.width * static_cast<std::ptrdiff_t>(sizeof(Pixel));
  constexpr std::ptrdiff_t next = sizeof(Pixel);
  for (int y = 0; y < image.height; ++y) {
    auto* out = reinterpret_cast<std::uint8_t*>(image.pixels.data()) + y * stride;
    auto* const saved = reinterpret_cast<std::uint8_t*>(scratch.data());
    std::uint8_t* row = saved + y % 2 * stride;
    std::copy_n(out, stride, row);
    const std::uint8_t* above = y > 0 ? saved + (y - 1) % 2 * stride : row;
    const std::uint8_t* below = y + 1 < image.height ? out + stride : row;
    for (std::ptrdiff_t i = next; i < stride - next; ++i) {
      const auto sum =
          static_cast<std::uint16_t>(4 * row[i] + row[i - next] + row[i + next] + above[i] + below[i] + 4);
      out[i] = static_cast<std::uint8_t>(sum >> 3);
    }
  }
}

void draw_rain(Image& image, const Atmosphere& atmosphere, double time) {
  constexpr double streaks_in_hard_rain = 900;
  constexpr double visible_width = 600;  // In a narrower image a streak is thinner than a pixel, and fainter.
  const auto streaks = static_cast<int>(streaks_in_hard_rain * atmosphere.rain);
  if (streaks == 0) return;
  Random random = Random::stream(std::bit_cast<std::uint64_t>(time), "rain");
  const double brightness =
      255 * std::min(1.0, 0.25 + 0.7 * std::sqrt(static_cast<double>(atmosphere.skylight.g)));
  const double strength = 0.3 * std::min(1.0, std::sqrt(image.width / visible_width));
  for (int streak = 0; streak < streaks; ++streak) {
    const double x = random.uniform(0, image.width);
    const int top = static_cast<int>(random.uniform(-0.05, 1) * image.height);
    const double nearness = random.uniform(0.25, 1);
    const double slant = atmosphere.wind * random.uniform(0.2, 0.35);
    const int rows = 2 + static_cast<int>(0.045 * image.width * nearness);
    for (int row = std::max(0, -top); row < std::min(rows, image.height - top); ++row) {
      const int column = static_cast<int>(x + slant * row) % image.width;
      const double share = strength * nearness * 4 * (row + 0.5) * (rows - row - 0.5) / (rows * rows);
      Pixel& pixel = image.pixels[static_cast<std::size_t>(top + row) * image.width + column];
      for (std::uint8_t* channel : {&pixel.r, &pixel.g, &pixel.b})
        *channel = static_cast<std::uint8_t>(nearest_whole(*channel + (brightness - *channel) * share));
    }
  }
}

void apply_gamma(Image& image, double gamma) {
  if (gamma == CameraOptions{}.gamma) return;
  std::array<std::uint8_t, 256> table{};
  for (std::size_t value = 0; value < table.size(); ++value)
    table[value] = static_cast<std::uint8_t>(
        nearest_whole(255 * power(static_cast<double>(value) / 255, CameraOptions{}.gamma / gamma)));
  for (Pixel& pixel : image.pixels) pixel = {table[pixel.b], table[pixel.g], table[pixel.r]};
}

}  // namespace roadtest::camera
