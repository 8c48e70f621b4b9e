#pragma once

#include <vector>

#include "scene/scenery/box_index.hpp"
#include "scene/scenery/shapes.hpp"

namespace roadtest::scenery {

/// A street has a sidewalk. A highway has none, and has a hard shoulder or several lanes in one direction.
enum class RoadsideKind : std::uint8_t { street, highway, country };

/// A stretch of a road's outer edge that has open ground beside it.
class Roadside {
 public:
  explicit Roadside(RoadsideKind kind) : kind_(kind) {}

  void extend(const LocalAxes& edge);

  RoadsideKind kind() const { return kind_; }
  double length() const { return distances_.empty() ? 0 : distances_.back(); }
  /// The edge, so many metres from its start. Beyond its ends it goes straight on.
  LocalAxes at(double metres) const;
  /// The mean curvature within 6 m of a place, in 1/m. It is positive on the inside of a bend.
  double curvature(double metres) const;

 private:
  RoadsideKind kind_;
  std::vector<LocalAxes> edges_;
  std::vector<double> distances_;
};

/// The most metres of road that get scenery. It bounds the memory for a map of a whole region.
inline constexpr double longest_scenic_road = 200e3;

/// The roadsides of the roads between junctions, and then of those in them. A road that would take the total
/// past `longest_scenic_road` has none.
std::vector<Roadside> find_roadsides(const Map& map, const BoxIndex& lanes);

}  // namespace roadtest::scenery
