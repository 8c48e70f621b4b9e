#pragma once

#include "roadtest/map/map.hpp"

namespace roadtest {

struct RouteGraph;
class NavMesh;

/// A map and what is derived from it. The references last as long as the view, and never change.
class TownView {
 public:
  virtual ~TownView() = default;

  /// Throws InputError when there is none, as for a trace whose map was not found.
  virtual const Map& map() const = 0;
  /// `resolution` is the distance between samples, in metres.
  virtual const RouteGraph& route_graph(double resolution) const = 0;
  virtual const NavMesh& mesh() const = 0;
};

}  // namespace roadtest
