#pragma once

#include <iosfwd>
#include <optional>

#include "roadtest/map/map.hpp"
#include "roadtest/model/nav_mesh.hpp"
#include "roadtest/model/route.hpp"

namespace roadtest {

struct MapDrawing {
  std::optional<Bounds> view;  ///< By default, the whole map.
  const NavMesh* mesh = nullptr;
  std::optional<Route> route;
};

/// The map from above, with the ids, directions and stations that a scenario's places are written in.
void write_svg(const Map& map, const MapDrawing& drawing, std::ostream& out);

}  // namespace roadtest
