#pragma once

#include <algorithm>
#include <vector>

#include "roadtest/geometry/polygon.hpp"
#include "roadtest/geometry/units.hpp"
#include "roadtest/map/map.hpp"

namespace roadtest {

/// A map's crosswalks in plan view, for `TownView::derived`.
class CrosswalkOutlines {
 public:
  explicit CrosswalkOutlines(const Map& map) {
    for (const Crosswalk& crosswalk : map.crosswalks()) {
      std::vector<Vec2>& outline = outlines_.emplace_back();
      for (const Vec3& corner : crosswalk.outline) outline.push_back(corner.xy());
    }
  }

  /// In metres: 0 on a crosswalk, and infinity if the map has no crosswalks.
  double distance_to_nearest(Vec2 point) const {
    double least = infinity;
    for (const std::vector<Vec2>& outline : outlines_) least = std::min(least, distance(outline, point));
    return least;
  }

 private:
  std::vector<std::vector<Vec2>> outlines_;
};

}  // namespace roadtest
