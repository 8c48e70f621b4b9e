#pragma once

#include "scene/scenery/site.hpp"

/// What stands along a road that has a sidewalk.
namespace roadtest::scenery {

void add_street_lamps(const Roadside& roadside, Site& site, std::vector<Vec3>& lights);

/// The first row: shops, terraces, houses in gardens, and parks.
void add_frontage(const Roadside& roadside, Site& site);

/// Trees in the first row's gaps, and trees and towers behind it.
void add_back_lots(const Roadside& roadside, Site& site);

}  // namespace roadtest::scenery
