#pragma once

#include <string>
#include <vector>

#include "roadtest/base/random.hpp"
#include "roadtest/geometry/vector.hpp"
#include "xml.hpp"

/// Random roads in OpenDRIVE's frame. Their geometry is integrated numerically and shares no code with the
/// map reader, so it is an independent check that linked roads meet.
namespace roadtest::maps {

struct Placement {
  Vec2 position;
  double heading = 0;

  /// Composes two placements: converts `local` from this placement's frame to the outer frame.
  Placement then(const Placement& local) const;
  Placement inverse() const;
};

/// One `<geometry>` record of a road's plan view.
struct Curve {
  const char* shape = "line";
  std::vector<Attribute> attributes;
  double length = 0;
  Placement end;  ///< The curve's end, in the frame of the curve's start.
};

std::vector<Curve> random_curves(Random& random);
/// A paramPoly3 curve from the origin to `end`.
Curve curve_to(const Placement& end, Random& random);

/// The lanes at both ends of every road of one map, listed from the centre outward; both sides are alike.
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

/// Fills a `<road>` element with a length, geometry, lanes, signals and crosswalks. Lanes are linked between
/// the road's own sections, but not to other roads.
void write_road(pugi::xml_node road, const RoadPlan& plan, const CrossSection& ends, Random& random);

}  // namespace roadtest::maps
