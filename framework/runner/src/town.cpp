#include "roadtest/runner/town.hpp"

#include <map>
#include <utility>

#include "lazy.hpp"
#include "roadtest/routing/build_route_graph.hpp"
#include "roadtest/walkers/build_mesh.hpp"

namespace roadtest {

struct Town::Derived {
  std::mutex graphs_mutex;
  std::map<double, Lazy<RouteGraph>> graphs;  ///< By resolution.
  Lazy<NavMesh> mesh;
  Lazy<TrafficMap> traffic_map;

  Lazy<RouteGraph>& graph(double resolution) {
    const std::scoped_lock lock(graphs_mutex);
    return graphs[resolution];
  }
};

Town::Town(Map map, std::string label)
    : map_(std::move(map)), label_(std::move(label)), derived_(std::make_unique<Derived>()) {}

Town::~Town() = default;

const RouteGraph& Town::route_graph(double resolution) const {
  return derived_->graph(resolution).get([&] { return build_route_graph(map_, resolution); });
}

const NavMesh& Town::mesh() const {
  return derived_->mesh.get([&] { return build_mesh(map_); });
}

const TrafficMap& Town::traffic_map() const {
  return derived_->traffic_map.get([&] { return TrafficMap(map_); });
}

}  // namespace roadtest
