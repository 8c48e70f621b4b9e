#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "roadtest/geometry/vector.hpp"

namespace roadtest {

/// Finds the neighbours among moving points. Filling it takes linear time and, once warm, allocates nothing.
class PointGrid {
 public:
  struct Entry {
    Vec2 point;
    std::uint32_t item;
  };

  /// Searches are quickest when `cell_size` is about twice their usual radius.
  explicit PointGrid(double cell_size) : cells_per_metre_(1 / cell_size) {}

  /// Replaces the contents.
  void assign(std::span<const Entry> entries);

  /// Calls `visit(item)` once for each point within `radius`, in an order that the contents alone decide.
  template <class Visit>
  void for_each_within(Vec2 centre, double radius, const Visit& visit) const {
    const Cell low = cell_at({centre.x - radius, centre.y - radius});
    const Cell high = cell_at({centre.x + radius, centre.y + radius});
    const auto offer = [&](const Slot& slot) {
      if (distance_squared(slot.entry.point, centre) <= radius * radius) visit(slot.entry.item);
    };
    const auto cells = std::int64_t{high.x - low.x + 1} * (high.y - low.y + 1);
    if (std::cmp_greater_equal(cells, slots_.size())) {
      for (const Slot& slot : slots_) offer(slot);
      return;
    }
    for (Cell cell = low; cell.y <= high.y; ++cell.y) {
      for (cell.x = low.x; cell.x <= high.x; ++cell.x) {
        for (std::uint32_t i = heads_[bucket(cell)]; i != none; i = slots_[i].next) {
          if (slots_[i].cell == cell) offer(slots_[i]);
        }
      }
    }
  }

 private:
  struct Cell {
    std::int32_t x;
    std::int32_t y;

    bool operator==(const Cell&) const = default;
  };
  struct Slot {
    Entry entry;
    Cell cell;
    std::uint32_t next;  ///< In the same bucket.
  };
  static constexpr std::uint32_t none = ~0U;

  /// Cells count from far out on the negative side, so that truncation rounds down.
  Cell cell_at(Vec2 point) const {
    constexpr double reach = 1 << 29;
    const auto along = [&](double metres) {
      return static_cast<std::int32_t>(std::min(2 * reach, std::max(0.0, metres * cells_per_metre_ + reach)));
    };
    return {along(point.x), along(point.y)};
  }

  std::size_t bucket(Cell cell) const {
    return (static_cast<std::uint32_t>(cell.x) + static_cast<std::uint32_t>(cell.y) * 0x9E3779B1U) &
           (heads_.size() - 1);
  }

  double cells_per_metre_;
  std::vector<Slot> slots_;
  std::vector<std::uint32_t> heads_;  ///< A power of two of them.
};

}  // namespace roadtest
