#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "roadtest/model/expectation.hpp"

namespace roadtest {

/// The walker crosses a road. It is judged from poses and the map alone. With `all`, at least one walker
/// crosses, and none breaks a condition.
struct Crosses {
  std::string actor;
  bool only_at_crosswalk = false;
  /// What the vehicles' lights must show whenever it steps off the kerb.
  std::optional<LightState> while_light;
  double tolerance = 1.5;  ///< How far from a crosswalk's outline still counts as at it, in metres.
};

/// These events came in this order, among others. With `all`, for every walker.
struct WalkerEvents {
  std::string actor;
  std::vector<WalkerEvent> in_order;
};

std::unique_ptr<Expectation> expect(const Crosses& crosses, const OracleContext& context);
std::unique_ptr<Expectation> expect(const WalkerEvents& events, const OracleContext& context);

/// The least that any way between the walk's ends costs under its filter, from portal middle to portal middle
/// and in the unit of `Walk::cost`, by Boost.Graph's Dijkstra. Nothing when there is no way.
std::optional<double> least_walk_cost(const NavMesh& mesh, const Walk& walk);

struct LeastWalk {
  double cost = 0;
  std::vector<Vec3> points;  ///< Its ends, and the middles of the portals between.
};

/// The same, with a way that costs so much.
std::optional<LeastWalk> least_walk(const NavMesh& mesh, const Walk& walk);

}  // namespace roadtest
