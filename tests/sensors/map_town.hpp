#pragma once

#include <stdexcept>
#include <utility>

#include "roadtest/model/town_view.hpp"

namespace roadtest {

/// A town with only its map, which is all that sensors use.
class MapTown : public TownView {
 public:
  explicit MapTown(Map map) : map_(std::move(map)) {}

  const Map& map() const override { return map_; }
  const RouteGraph& route_graph(double /*resolution*/) const override { throw std::logic_error("no routes"); }
  const NavMesh& mesh() const override { throw std::logic_error("no mesh"); }

 private:
  Map map_;
};

}  // namespace roadtest
