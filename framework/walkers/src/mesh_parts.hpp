#pragma once

#include <vector>

#include "roadtest/map/map.hpp"
#include "roadtest/model/nav_mesh.hpp"

/// The stages of `build_mesh`.
namespace roadtest::walkers {

/// In metres. Edges up to this far apart count as shared, because two roads sample the same curve at
/// different points.
inline constexpr double widest_seam = 0.1;

/// The largest height difference that a walker can step over, in metres.
inline constexpr double highest_step = 0.5;

/// Metres added to each end of a crosswalk. Painted outlines stop short of the kerb, by about 0.5 m in
/// CARLA's towns.
inline constexpr double crosswalk_growth = 1.4;

/// Adds the strips of every lane that can be walked on.
void add_strips(const Map& map, std::vector<NavPolygon>& polygons);

/// Adds one polygon for each crosswalk, long enough to reach the sidewalks at its ends.
void add_crosswalks(const Map& map, std::vector<NavPolygon>& polygons);

/// Adds a portal between every two polygons that share an edge or overlap. The first `strip_count` polygons
/// are lane strips, and the rest are crosswalks.
void join_polygons(std::vector<NavPolygon>& polygons, std::size_t strip_count);

}  // namespace roadtest::walkers
