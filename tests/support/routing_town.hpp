#pragma once

#include <map>
#include <utility>

#include "roadtest/model/town_view.hpp"
#include "roadtest/routing/build_route_graph.hpp"

namespace roadtest::test {

/// A single-threaded TownView with route graphs but no navigation mesh. The test must link roadtest::routing.
class RoutingTown : public TownView {
 public:
  explicit RoutingTown(Map map) : map_(std::move(map)) {}

  const Map& map() const override { return map_; }

  const RouteGraph& route_graph(double resolution) const override {
    if (!graphs_.contains(resolution)) graphs_.emplace(resolution, build_route_graph(map_, resolution));
    return graphs_.at(resolution);
  }

  const NavMesh& mesh() const override { throw InputError("this town has no navigation mesh"); }

 private:
  Map map_;
  mutable std::map<double, RouteGraph> graphs_;
};

}  // namespace roadtest::test
