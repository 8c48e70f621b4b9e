#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "roadtest/map/map.hpp"
#include "roadtest/sensors/mesh.hpp"

namespace roadtest::roads {

/// What a strip of ground is made of. Where two strips overlap, the later kind is the one that shows.
enum class Cover : std::uint8_t {
  grass,
  gravel,
  ballast,
  asphalt,
  kerb,
  sidewalk,
  traffic,  ///< The asphalt of a lane for moving vehicles.
};

constexpr bool is_raised(Cover cover) { return cover == Cover::kerb || cover == Cover::sidewalk; }
constexpr bool is_asphalt(Cover cover) { return cover == Cover::asphalt || cover == Cover::traffic; }

Cover cover_of(const Map& map, LaneId lane);
Surface surface_of(Cover cover);

/// A cell's corners: left and right at its start, and then right and left at its end.
using Quad = std::array<Vec3, 4>;

/// A grid of quads at the map's height: strips side by side, from left to right, divided at shared stations.
/// Strip `j` lies between the borders `j` and `j + 1`.
struct Ribbon {
  std::vector<Cover> covers;    ///< Of each strip.
  std::vector<Vec3> points;     ///< By station, and then by border.
  std::vector<LaneId> lanes{};  ///< Of each strip, if the ribbon is a lane section. A lane may have several.
  std::vector<double> s{};      ///< Of each station, likewise.
  bool in_junction = false;

  std::size_t strips() const { return covers.size(); }
  std::size_t stations() const { return points.size() / (strips() + 1); }
  Vec3 at(std::size_t station, std::size_t border) const { return points[station * (strips() + 1) + border]; }
  Quad cell(std::size_t station, std::size_t strip) const {
    return {at(station, strip), at(station, strip + 1), at(station + 1, strip + 1), at(station + 1, strip)};
  }
};

/// One ribbon for each lane section, within about 1 cm of its lanes' edges and 5 mm of their height, and one
/// for each gap between two linked lanes.
std::vector<Ribbon> lane_ribbons(const Map& map);

/// About how many triangles those ribbons have, without building them.
double estimate_lane_triangles(const Map& map);

}  // namespace roadtest::roads
