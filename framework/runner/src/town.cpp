#include "roadtest/runner/town.hpp"

#include <utility>

#include "roadtest/routing/build_route_graph.hpp"
#include "roadtest/walkers/build_mesh.hpp"

namespace roadtest {

Town::Town(Map map, std::string label) : map_(std::move(map)), label_(std::move(label)) {}

const RouteGraph& Town::route_graph(double resolution) const {
  return route_graphs_.get(resolution, [&] { return build_route_graph(map_, resolution); });
}

const NavMesh& Town::mesh() const {
  return mesh_.get([&] { return build_mesh(map_); });
}

}  // namespace roadtest
