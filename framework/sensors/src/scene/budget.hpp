#pragma once

#include <cstddef>

#include "roadtest/base/diagnostic.hpp"
#include "roadtest/map/map.hpp"

/// The limits on the work of drawing a map. Each grows with the number of lanes, so that it stops a small
/// file that asks for a huge scene, and not a large map.
namespace roadtest::roads {

/// The most triangles for the roads with their marks, and as many for the signs and objects.
std::size_t most_triangles(const Map& map);
InputError too_many_triangles(const Map& map);

/// Counts the comparisons between things that overlap, of which roads in one place need quadratically many.
class OverlapBudget {
 public:
  explicit OverlapBudget(const Map& map);

  /// Throws InputError once the total is past the limit.
  void spend(std::size_t comparisons);

 private:
  const Map& map_;
  std::size_t limit_;
  std::size_t spent_ = 0;
};

}  // namespace roadtest::roads
