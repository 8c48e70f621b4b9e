#include "roadtest/geometry/point_grid.hpp"

#include <bit>

namespace roadtest {

void PointGrid::assign(std::span<const Entry> entries) {
  constexpr std::size_t buckets_per_entry = 4;
  heads_.assign(std::bit_ceil(entries.size() * buckets_per_entry), none);
  slots_.resize(entries.size());
  for (std::uint32_t i = 0; i < entries.size(); ++i) {
    const Cell cell = cell_at(entries[i].point);
    std::uint32_t& head = heads_[bucket(cell)];
    slots_[i] = {.entry = entries[i], .cell = cell, .next = head};
    head = i;
  }
}

}  // namespace roadtest
