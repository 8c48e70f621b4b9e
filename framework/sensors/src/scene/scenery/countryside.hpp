#pragma once

#include "scene/scenery/site.hpp"

/// What stands along a road that has no sidewalk.
namespace roadtest::scenery {

/// A highway's guard rail, or a country road's fences, hedges and walls.
void add_road_barrier(const Roadside& roadside, Site& site);

/// Woods, rows of trees, meadows and farmhouses.
void add_countryside(const Roadside& roadside, Site& site);

}  // namespace roadtest::scenery
