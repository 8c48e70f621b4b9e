#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "roadtest/geometry/vector.hpp"

namespace roadtest {

/// A spatial hash grid for neighbour queries on moving points. Refilling takes linear time, and allocates
/// only when the number of points grows.
class PointGrid {
 public:
  struct Entry {
    Vec2 point;
    std::uint32_t item;
  };

  /// Searches are quickest when `cell_size` is about twice their usual radius.
  explicit PointGrid(double cell_size) : cells_per_metre_(1 / cell_size) {}

  /// Replaces the grid's points with `entries`.
  void assign(std::span<const Entry> entries);

  /// Calls `visit(item)` once for each point within `radius` of `centre`, in a deterministic order.
  template <class Visit>
  void for_each_within(Vec2 centre, double radius, const Visit& visit) const {
    const Cell low = cell_at({centre.x - radius, centre.y - radius});
    const Cell high = cell_at({centre.x + radius, centre.y + radius});
    const auto visit_if_near = [&](const Slot& slot) {
      if (distance_squared(slot.entry.point, centre) <= radius * radius) visit(slot.entry.item);
    };
    const auto cells = std::int64_t{high.x - low.x + 1} * (high.y - low.y + 1);
    if (std::cmp_greater_equal(cells, slots_.size())) {
      for (const Slot& slot : slots_) visit_if_near(slot);
      return;
    }
    for (Cell cell = low; cell.y <= high.y; ++cell.y) {
      for (cell.x = low.x; cell.x <= high.x; ++cell.x) {
        for (std::uint32_t i = heads_[bucket(cell)]; i != none; i = slots_[i].next) {
          if (slots_[i].cell == cell) visit_if_near(slots_[i]);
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
    std::uint32_t next;  ///< The index of the next slot in the same bucket, or `none`.
  };
  static constexpr std::uint32_t none = ~0U;

  /// Cell indices are offset to be positive, so that the conversion to an integer rounds down.
  Cell cell_at(Vec2 point) const {
    constexpr double offset = 1 << 29;
    const auto along = [&](double metres) {
      return static_cast<std::int32_t>(
          std::min(2 * offset, std::max(0.0, metres * cells_per_metre_ + offset)));
    };
    return {along(point.x), along(point.y)};
  }

  std::size_t bucket(Cell cell) const {
    return (static_cast<std::uint32_t>(cell.x) + static_cast<std::uint32_t>(cell.y) * 0x9E3779B1U) &
           (heads_.size() - 1);
  }

  double cells_per_metre_;
  std::vector<Slot> slots_;
  std::vector<std::uint32_t> heads_;  ///< The first slot of each bucket. The size is a power of two.
};

}  // namespace roadtest
