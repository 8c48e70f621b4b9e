#include "scene/scenery/panel.hpp"

#include <utility>

#include "roadtest/geometry/angle.hpp"

namespace roadtest::scenery {
namespace {

/// Polylines with spaces between them. A point is two digits: x from 0 to 4, and y from 0 to 8.
std::string_view strokes_of(char character) {
  static constexpr auto font = std::to_array<std::pair<char, std::string_view>>({
      {'0', "100107183847413010"},
      {'1', "162820"},
      {'2', "0718384745010040"},
      {'3', "07183847453424 344341301001"},
      {'4', "30380242"},
      {'5', "480805354441301001"},
      {'6', "473818070110304144351504"},
      {'7', "084810"},
      {'8', "14050718384745341403011030414334"},
      {'9', "011030414738180704133344"},
      {'A', "002840 1232"},
      {'B', "00083847453443413000 0434"},
      {'C', "4738180701103041"},
      {'E', "48080040 0434"},
      {'F', "480800 0434"},
      {'H', "0008 4048 0444"},
      {'K', "0008 481440"},
      {'L', "080040"},
      {'M', "0008234840"},
      {'N', "00084048"},
      {'O', "100107183847413010"},
      {'P', "00083847443303"},
      {'R', "00083847453404 2440"},
      {'S', "473818070514344341301001"},
      {'T', "0848 2820"},
      {'Y', "082448 2420"},
      {'!', "2827 10153530 2623"},
      {'>', "2827 262300 032544 2340"},
  });
  const auto glyph = std::ranges::find(font, character, &std::pair<char, std::string_view>::first);
  return glyph == font.end() ? std::string_view{} : glyph->second;
}

}  // namespace

void Panel::fill(std::span<const Vec2> corners, const Surface& surface) const {
  for (std::size_t i = 2; i < corners.size(); ++i)
    builder_->triangle(point(corners[0]), point(corners[i - 1]), point(corners[i]), with_z(facing_, 0),
                       surface);
}

void Panel::rectangle(Vec2 low, Vec2 high, const Surface& surface) const {
  fill(std::array{low, Vec2{high.x, low.y}, high, Vec2{low.x, high.y}}, surface);
}

void Panel::stroke(Vec2 from, Vec2 to, double width, const Surface& surface) const {
  const Vec2 along = normalized(to - from) * (width / 2);
  const Vec2 aside = right_of(along);
  const Vec2 cap = along * 0.6;  // Closes the corner between two strokes.
  fill(std::array{from - cap - aside, to + cap - aside, to + cap + aside, from - cap + aside}, surface);
}

void Panel::write(std::string_view text, Vec2 size, const Surface& surface) const {
  constexpr double advance = 6.4;
  constexpr double weight = 1.3;
  const Vec2 extent{advance * (static_cast<double>(text.size()) - 1) + 4, 8};
  const double unit_y = size.y / (extent.y + weight);
  const Vec2 unit{std::min(unit_y, size.x / (extent.x + weight)), unit_y};
  for (std::size_t index = 0; index < text.size(); ++index) {
    const std::string_view strokes = strokes_of(text[index]);
    const auto point_at = [&](std::size_t i) {
      return Vec2{(strokes[i] - '0' + advance * static_cast<double>(index) - extent.x / 2) * unit.x,
                  (strokes[i + 1] - '0' - extent.y / 2) * unit.y};
    };
    for (std::size_t i = 0; i + 3 < strokes.size();) {
      const bool pen_up = strokes[i + 2] == ' ';
      if (!pen_up) stroke(point_at(i), point_at(i + 2), weight * unit.x, surface);
      i += pen_up ? 3 : 2;
    }
  }
}

std::vector<Vec2> regular_polygon(int sides, double radius) {
  std::vector<Vec2> corners;
  for (int i = 0; i < sides; ++i) corners.push_back(direction(pi / 2 + 2 * pi * (i + 0.5) / sides) * radius);
  return corners;
}

}  // namespace roadtest::scenery
