#pragma once

#include <string>
#include <vector>

#include "roadtest/map/map.hpp"

namespace roadtest::test {

/// From this s on, the markings between a road's lanes are broken or solid.
struct MarkFrom {
  double s = 0;
  bool broken = true;
};

/// A line or an arc in OpenDRIVE's frame, with lanes 3.5 m wide that link to those of the same number.
struct TestRoad {
  std::string id;
  double x = 0;
  double y = 0;
  double heading = 0;  ///< Degrees.
  double length = 100;
  double curvature = 0;
  int lanes = 1;         ///< The number of lanes on the right side.
  bool two_way = false;  ///< Adds one lane on the left, beyond a broken centre line.
  std::string type = "driving";
  std::vector<MarkFrom> marks = {{}};
  std::string next;  ///< The id of the successor road, or "junction".
  /// If set, this is a connecting road of the junction, entered from the road with this id.
  std::string comes_from;
};

Map make_map(const std::vector<TestRoad>& roads);

/// A junction where road `in` ends at x = 50, and continues as `ahead` or, by arcs of 10 m radius, as `left`
/// and `right`.
Map crossroads();

/// Roads 0 to 3 are the quarters of a one-way circle of 50 m radius.
Map ring(int lanes);

}  // namespace roadtest::test
