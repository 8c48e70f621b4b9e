#pragma once

#include <string>

#include "roadtest/agents/lane_graph.hpp"
#include "roadtest/model/nav_mesh.hpp"
#include "roadtest/model/route_graph.hpp"
#include "roadtest/model/town_view.hpp"

namespace roadtest {

/// A map, with its route graphs, mesh and lane graph, each built when first asked for.
/// Any number of threads may share it.
class Town : public TownView {
 public:
  /// `label` says how to find the map again: a built-in name, an absolute path, or a generator in YAML.
  explicit Town(Map map, std::string label = "");

  const std::string& label() const { return label_; }
  const Map& map() const override { return map_; }
  const RouteGraph& route_graph(double resolution) const override;
  const NavMesh& mesh() const override;
  const LaneGraph& lane_graph() const { return derived<LaneGraph>(); }

 private:
  Map map_;
  std::string label_;
  mutable LazyMap<double, RouteGraph> route_graphs_;  ///< By resolution.
  mutable Lazy<NavMesh> mesh_;
};

}  // namespace roadtest
