#pragma once

#include <cmath>
#include <cstdint>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "roadtest/geometry/box_bounds.hpp"

namespace roadtest::scenery {

/// A growing set of small boxes, in a sparse grid.
class BoxGrid {
 public:
  void add(const Box& box) {
    for_each_cell(box, [&](Cell cell) { cells_[cell].push_back(static_cast<std::uint32_t>(boxes_.size())); });
    boxes_.push_back(box);
  }

  /// A box that touches `box`, by the order in which they were added.
  std::optional<std::size_t> find(const Box& box) const {
    std::optional<std::size_t> found;
    for_each_cell(box, [&](Cell cell) {
      const auto listed = found ? cells_.end() : cells_.find(cell);
      if (listed == cells_.end()) return;
      const auto hit =
          std::ranges::find_if(listed->second, [&](std::uint32_t i) { return touch(box, boxes_[i]); });
      if (hit != listed->second.end()) found = *hit;
    });
    return found;
  }

 private:
  using Cell = std::pair<std::int64_t, std::int64_t>;

  template <class Visit>
  static void for_each_cell(const Box& box, const Visit& visit) {
    constexpr double cell_size = 16;
    const auto index = [](double metres) {
      return static_cast<std::int64_t>(std::floor(metres / cell_size));
    };
    const auto [low, high] = bounds_of(box);
    for (std::int64_t x = index(low.x); x <= index(high.x); ++x) {
      for (std::int64_t y = index(low.y); y <= index(high.y); ++y) visit(Cell{x, y});
    }
  }

  std::vector<Box> boxes_;
  std::map<Cell, std::vector<std::uint32_t>> cells_;
};

}  // namespace roadtest::scenery
