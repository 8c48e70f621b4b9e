#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <string_view>

#include "roadtest/geometry/bounds_tree.hpp"
#include "roadtest/model/town_view.hpp"

namespace roadtest::cli {

/// What `map info` counts.
struct MapInfo {
  using Counts = std::map<std::string_view, std::size_t>;

  explicit MapInfo(const TownView& town);

  std::string text() const;
  std::string json() const;

  const Map& map;
  Bounds bounds;              ///< Of the lanes' centres.
  double driving_length = 0;  ///< Along s.
  Counts lanes;               ///< By type.
  Counts signals;             ///< By kind.
  std::size_t nodes = 0;
  std::size_t edges = 0;
  std::size_t loose_ends = 0;
  std::size_t polygons = 0;
  std::size_t islands = 0;
  std::size_t islands_by_crosswalks = 0;
};

}  // namespace roadtest::cli
