#pragma once

#include <cstdint>
#include <vector>

#include "roadtest/geometry/vector.hpp"
#include "roadtest/model/search_report.hpp"

namespace roadtest {

/// Where a walker may cross a road.
enum class Crossing : std::uint8_t { crosswalks, anywhere };

/// The outcome of one search over the navigation mesh.
struct Walk {
  SearchReport report;
  Vec3 from;
  Vec3 to;
  Crossing crossing = Crossing::crosswalks;
  double cost = 0;                      ///< Metres, weighted by the cost of each area.
  std::vector<std::uint32_t> polygons;  ///< The corridor, as indices into the mesh.
  std::vector<Vec3> points;             ///< The path after string pulling.

  bool operator==(const Walk&) const = default;
};

/// The length of the walk's polyline, in metres.
double length(const Walk& walk);

}  // namespace roadtest
