#include "scene/budget.hpp"

#include <fmt/core.h>

namespace roadtest::roads {

std::size_t most_triangles(const Map& map) { return 3'000'000 + 200 * map.lanes().size(); }

InputError too_many_triangles(const Map& map) {
  return InputError(fmt::format(
      "the map {} is too detailed for sensors: its roads, marks or objects need more than the limit "
      "of {} triangles",
      map.name(), most_triangles(map)));
}

OverlapBudget::OverlapBudget(const Map& map) : map_(map), limit_(10'000'000 + 2'000 * map.lanes().size()) {}

void OverlapBudget::spend(std::size_t comparisons) {
  spent_ += comparisons;
  if (spent_ <= limit_) return;
  throw InputError(
      fmt::format("the map {} has too many roads in one place for sensors: their overlaps need more than the "
                  "limit of {} comparisons",
                  map_.name(), limit_));
}

}  // namespace roadtest::roads
