#include "canvas.hpp"

#include <array>
#include <cmath>
#include <vector>

#include <fmt/core.h>

#include "roadtest/report/text.hpp"

namespace roadtest::svg {
namespace {

constexpr double dot_radius = 4;  ///< In pixels, as are `letter` and `cell_size`.
constexpr Vec2 letter{7, 12};
constexpr double cell_size = 3;

/// Pixels per metre: enough for a lane's id to fit in the lane, within limits on the picture's size.
double scale_for(const Bounds& view) {
  constexpr double usual = 5;
  constexpr double smallest_page = 1200;
  constexpr double largest_page = 30'000;
  const double extent = std::max(view.high.x - view.low.x, view.high.y - view.low.y);
  return std::clamp(usual, smallest_page / extent, largest_page / extent);
}

void set(pugi::xml_node node, const char* attribute, std::string_view value) {
  node.append_attribute(attribute) = std::string(value).c_str();
}

void set(pugi::xml_node node, const char* attribute, double value) {
  set(node, attribute, fmt::format("{:.1f}", value));
}

pugi::xml_node add_text(pugi::xml_node parent, const char* element, std::string_view text) {
  const pugi::xml_node node = parent.append_child(element);
  node.text() = printable(text).c_str();
  return node;
}

void add_tooltip(pugi::xml_node shape, std::string_view tip) {
  if (!tip.empty()) add_text(shape, "title", tip);
}

Vec2 size_of(std::string_view text) {
  constexpr std::size_t max_letters = 40;
  return {letter.x * static_cast<double>(std::min(text.size(), max_letters)), letter.y};
}

}  // namespace

Canvas::Canvas(const Bounds& view, std::string_view title, std::string_view style_sheet)
    : view_(view), scale_(scale_for(view)) {
  pugi::xml_node root = document_.append_child("svg");
  const Vec2 page = on_page(view.high);
  set(root, "xmlns", "http://www.w3.org/2000/svg");
  set(root, "width", page.x);
  set(root, "height", page.y);
  set(root, "viewBox", fmt::format("0 0 {:.1f} {:.1f}", page.x, page.y));
  add_text(root, "title", title);
  add_text(root, "style", style_sheet);
  shapes_ = root.append_child("g");
  labels_ = root.append_child("g");
}

pugi::xml_node Canvas::path(std::string_view style, std::span<const Vec2> points, std::string_view ending) {
  Bounds bounds;
  for (const Vec2 point : points) bounds.include(point);
  if (!bounds.overlaps(view_)) return {};
  std::string steps;
  for (const Vec2 point : points) {
    steps += fmt::format("{}{:.1f},{:.1f}", steps.empty() ? 'M' : ' ', on_page(point).x, on_page(point).y);
  }
  const pugi::xml_node node = shapes_.append_child("path");
  set(node, "class", style);
  set(node, "d", steps.append(ending));
  return node;
}

void Canvas::polygon(std::string_view style, std::span<const Vec2> corners, std::string_view tip) {
  add_tooltip(path(style, corners, "Z"), tip);
}

void Canvas::line(std::string_view style, std::span<const Vec2> points) { path(style, points, ""); }

void Canvas::dot(std::string_view style, Vec2 centre, std::string_view tip) {
  if (!shows(centre)) return;
  const pugi::xml_node node = labels_.append_child("circle");
  set(node, "class", style);
  set(node, "cx", on_page(centre).x);
  set(node, "cy", on_page(centre).y);
  set(node, "r", dot_radius);
  add_tooltip(node, tip);
  for (const Cell& cell : cells(centre, {2 * dot_radius, 2 * dot_radius})) occupied_cells_.insert(cell);
}

void Canvas::arrow(std::string_view style, Vec2 tip, Vec2 forward) {
  constexpr double size = 4;
  if (!shows(tip) || !reserve(tip - forward * pixels(size / 2), {size, size})) return;
  const auto barb = [&](double side) { return tip + rotated({-1.25, side}, forward) * pixels(size); };
  line(style, std::array{barb(-1), tip, barb(1)});
}

bool Canvas::label(std::string_view style, Vec2 place, std::string_view text) {
  const Vec2 half = size_of(text) * pixels(0.5);
  if (!shows(place - half) || !shows(place + half) || !reserve(place, size_of(text))) return false;
  text_at(style, place, text);
  return true;
}

void Canvas::label_beside(std::string_view style, Vec2 point, Vec2 toward, std::string_view text) {
  if (!shows(point)) return;
  std::array<Vec2, 8> directions{{{1, 0}, {-1, 0}, {0, -1}, {0, 1}, {1, -1}, {-1, 1}, {1, 1}, {-1, -1}}};
  std::ranges::stable_sort(directions, {},
                           [&](Vec2 side) { return -roadtest::dot(normalized(side), toward); });
  const auto place = [&](Vec2 side, double gap) {
    const Vec2 reach = (size_of(text) / 2 + Vec2{gap, gap}) * pixels(1);
    return point + Vec2{side.x * reach.x, side.y * reach.y};
  };
  for (const double gap : {dot_radius + 2, dot_radius + letter.y}) {
    for (const Vec2 side : directions) {
      if (label(style, place(side, gap), text)) return;
    }
  }
  text_at(style, place(directions.front(), dot_radius), text);
}

void Canvas::text_at(std::string_view style, Vec2 place, std::string_view text) {
  const pugi::xml_node node = add_text(labels_, "text", text);
  set(node, "class", style);
  set(node, "x", on_page(place).x);
  set(node, "y", on_page(place).y + letter.y / 3);
}

std::vector<Canvas::Cell> Canvas::cells(Vec2 centre, Vec2 size) const {
  const Vec2 low = (on_page(centre) - size / 2) / cell_size;
  const Vec2 high = (on_page(centre) + size / 2) / cell_size;
  std::vector<Cell> under;
  for (auto x = std::llround(low.x); x < std::llround(high.x); ++x) {
    for (auto y = std::llround(low.y); y < std::llround(high.y); ++y) under.emplace_back(x, y);
  }
  return under;
}

bool Canvas::reserve(Vec2 centre, Vec2 size) {
  const std::vector<Cell> wanted = cells(centre, size);
  if (std::ranges::any_of(wanted, [&](const Cell& cell) { return occupied_cells_.contains(cell); }))
    return false;
  occupied_cells_.insert(wanted.begin(), wanted.end());
  return true;
}

void Canvas::write(std::ostream& out) const { document_.save(out, ""); }

}  // namespace roadtest::svg
