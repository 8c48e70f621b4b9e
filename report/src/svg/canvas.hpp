#pragma once

#include <cstdint>
#include <iosfwd>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <pugixml.hpp>

#include "roadtest/geometry/bounds_tree.hpp"

namespace roadtest::svg {

/// An SVG picture of a part of the ground. It takes metres and leaves out what lies outside its view. Later
/// shapes cover earlier ones, labels cover all, and a `style` is a class of the style sheet.
class Canvas {
 public:
  Canvas(const Bounds& view, std::string_view title, std::string_view style_sheet);

  const Bounds& view() const { return view_; }
  /// Metres of ground under so many pixels.
  double pixels(double count) const { return count / scale_; }
  bool shows(Vec2 point) const { return view_.overlaps({point, point}); }

  /// A `tip` shows when the pointer rests on the shape.
  void polygon(std::string_view style, std::span<const Vec2> corners, std::string_view tip = {});
  void line(std::string_view style, std::span<const Vec2> points);
  void dot(std::string_view style, Vec2 centre, std::string_view tip = {});
  /// A chevron, which keeps labels off itself.
  void arrow(std::string_view style, Vec2 tip, Vec2 forward);

  /// Writes it only where it is in view and clear of other labels, and says whether it did.
  bool label(std::string_view style, Vec2 place, std::string_view text);
  /// Writes it beside a point, as far `toward` as there is room, or over other labels if need be.
  void label_beside(std::string_view style, Vec2 point, Vec2 toward, std::string_view text);

  void write(std::ostream& out) const;

 private:
  using Cell = std::pair<std::int64_t, std::int64_t>;

  Vec2 on_page(Vec2 point) const { return (point - view_.low) * scale_; }
  pugi::xml_node path(std::string_view style, std::span<const Vec2> points, std::string_view ending);
  void text_at(std::string_view style, Vec2 place, std::string_view text);
  /// Those under a box of this size in pixels.
  std::vector<Cell> cells(Vec2 centre, Vec2 size) const;
  /// Takes them, unless another has one.
  bool claim(Vec2 centre, Vec2 size);

  Bounds view_;
  double scale_;  ///< Pixels to the metre.
  pugi::xml_document document_;
  pugi::xml_node shapes_;
  pugi::xml_node labels_;
  std::set<Cell> taken_cells_;
};

}  // namespace roadtest::svg
