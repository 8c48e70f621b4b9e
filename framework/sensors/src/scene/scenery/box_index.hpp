#pragma once

#include <vector>

#include "roadtest/geometry/bounds_tree.hpp"
#include "roadtest/geometry/box.hpp"
#include "roadtest/map/map.hpp"

namespace roadtest::scenery {

/// Boxes that never move, indexed for overlap tests.
class BoxIndex {
 public:
  explicit BoxIndex(std::vector<Box> boxes);

  bool touches(const Box& box) const;
  /// Like `touches`, but at any height.
  bool touches_in_plan(Box box) const;

 private:
  std::vector<Box> boxes_;
  BoundsTree tree_;
};

/// Boxes that cover the surface of each lane of these types.
std::vector<Box> lane_boxes(const Map& map, LaneTypes types);

/// The upright box round a segment, with `margin` added on all six sides.
Box box_round(Vec3 from, Vec3 to, double margin);

}  // namespace roadtest::scenery
