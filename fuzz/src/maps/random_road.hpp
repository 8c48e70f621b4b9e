#pragma once

#include <string>
#include <vector>

#include "roadtest/base/random.hpp"
#include "roadtest/geometry/vector.hpp"
#include "xml.hpp"

/// Random roads in OpenDRIVE's frame. They are worked out by plain sums and share no code with the reader,
/// so two that meet here must meet there.
namespace roadtest::maps {

struct Placement {
  Vec2 position;
  double heading = 0;

  /// Where something lies that is at `local` as seen from here.
  Placement then(const Placement& local) const;
  Placement inverse() const;
};

/// One geometry record.
struct Curve {
  const char* shape = "line";
  std::vector<Attribute> attributes;
  double length = 0;
  Placement end;  ///< As seen from its start.
};

std::vector<Curve> random_curves(Random& random);
/// A paramPoly3 that ends at this placement.
Curve curve_to(const Placement& end, Random& random);

/// The lanes that every road of one map has at its ends, on each side from the centre outward.
struct CrossSection {
  std::vector<double> widths;
  std::vector<const char*> types;
};

CrossSection random_cross_section(Random& random);

struct RoadPlan {
  std::vector<Curve> curves;
  Placement start;
  double start_z = 0;
  double end_z = 0;
};

/// Adds its length, shape, lanes, signals and crosswalks to a `<road>`. Lanes link only between its sections.
void write_road(pugi::xml_node road, const RoadPlan& plan, const CrossSection& ends, Random& random);

}  // namespace roadtest::maps
