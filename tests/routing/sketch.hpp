#pragma once

#include <string>
#include <vector>

#include "roadtest/map/map.hpp"

namespace roadtest::test {

/// From this s on, the marks between a road's lanes are broken or solid.
struct MarkFrom {
  double s = 0;
  bool broken = true;
};

/// A line or an arc in OpenDRIVE's frame, with lanes 3.5 m wide that link to those of the same number.
struct RoadSketch {
  std::string id;
  double x = 0;
  double y = 0;
  double heading = 0;  ///< Degrees.
  double length = 100;
  double curvature = 0;
  int lanes = 1;         ///< On the right.
  bool two_way = false;  ///< With one lane on the left, over a broken centre line.
  std::string type = "driving";
  std::vector<MarkFrom> marks = {{}};
  std::string next;        ///< The road whose start follows, or `junction`.
  std::string comes_from;  ///< Makes it a connecting road of the junction.
};

Map sketch_map(const std::vector<RoadSketch>& roads);

/// Road `in` ends at x = 50. It goes on as `ahead`, and by arcs of 10 m radius as `left` and `right`.
Map crossroads();

/// Roads 0 to 3 are the quarters of a one-way circle of 50 m radius.
Map ring(int lanes);

}  // namespace roadtest::test
