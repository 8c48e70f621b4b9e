#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <string_view>

#include "roadtest/geometry/bounds_tree.hpp"
#include "roadtest/model/town_view.hpp"

namespace roadtest::cli {

/// The statistics that `map info` prints.
struct MapInfo {
  using Counts = std::map<std::string_view, std::size_t>;

  explicit MapInfo(const TownView& town);

  std::string text() const;
  std::string json() const;

  const Map& map;
  Bounds bounds;              ///< The bounding box of all lanes' centre lines.
  double driving_length = 0;  ///< The total length of the driving lanes, in metres of s.
  Counts lanes;               ///< The number of lanes of each type.
  Counts signals;             ///< The number of signals of each kind.
  std::size_t nodes = 0;
  std::size_t edges = 0;
  std::size_t loose_ends = 0;
  std::size_t polygons = 0;
  std::size_t islands = 0;
  std::size_t islands_by_crosswalks = 0;
};

}  // namespace roadtest::cli
