#pragma once

#include "roadtest/map/map.hpp"
#include "roadtest/model/route_graph.hpp"

namespace roadtest {

/// `resolution` is the distance along s between samples. Throws InputError unless it is from 0.01 m to 1000
/// m.
RouteGraph build_route_graph(const Map& map, double resolution = 2);

}  // namespace roadtest
