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

/// An SVG drawing of an area of the map. Coordinates are in metres, and shapes outside the view are culled.
/// Later shapes cover earlier ones, labels cover all shapes, and a `style` is a CSS class.
class Canvas {
 public:
  Canvas(const Bounds& view, std::string_view title, std::string_view style_sheet);

  const Bounds& view() const { return view_; }
  /// Converts a length in pixels to metres.
  double pixels(double count) const { return count / scale_; }
  bool shows(Vec2 point) const { return view_.overlaps({point, point}); }

  /// `tip` is the shape's tooltip.
  void polygon(std::string_view style, std::span<const Vec2> corners, std::string_view tip = {});
  void line(std::string_view style, std::span<const Vec2> points);
  void dot(std::string_view style, Vec2 centre, std::string_view tip = {});
  /// Draws a chevron, and reserves its area so that no label covers it.
  void arrow(std::string_view style, Vec2 tip, Vec2 forward);

  /// Draws a label if it is in view and overlaps no other label. Returns whether it was drawn.
  bool label(std::string_view style, Vec2 place, std::string_view text);
  /// Draws a label beside `point`, on the free side nearest to the direction `toward`. If no side is free, it
  /// overlaps other labels.
  void label_beside(std::string_view style, Vec2 point, Vec2 toward, std::string_view text);

  void write(std::ostream& out) const;

 private:
  using Cell = std::pair<std::int64_t, std::int64_t>;

  Vec2 on_page(Vec2 point) const { return (point - view_.low) * scale_; }
  pugi::xml_node path(std::string_view style, std::span<const Vec2> points, std::string_view ending);
  void text_at(std::string_view style, Vec2 place, std::string_view text);
  /// The occupancy grid's cells under a box. `centre` is in metres and `size` in pixels.
  std::vector<Cell> cells(Vec2 centre, Vec2 size) const;
  /// Marks the cells under a box as occupied. Returns false, and marks none, if any is already occupied.
  bool reserve(Vec2 centre, Vec2 size);

  Bounds view_;
  double scale_;  ///< Pixels per metre.
  pugi::xml_document document_;
  pugi::xml_node shapes_;
  pugi::xml_node labels_;
  std::set<Cell> occupied_cells_;
};

}  // namespace roadtest::svg
