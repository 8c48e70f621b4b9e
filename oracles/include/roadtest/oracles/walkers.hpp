#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "roadtest/model/expectation.hpp"

namespace roadtest {

/// The walker crosses a road, as judged from poses and the map alone. With `all`, at least one walker
/// crosses, and no walker breaks a condition.
struct Crosses {
  std::string actor;
  bool only_at_crosswalk = false;
  /// The state that the vehicles' light must show whenever the walker steps off the kerb.
  std::optional<LightState> while_light;
  double tolerance = 1.5;  ///< How far outside a crosswalk's outline the walker may be, in metres.
};

/// The walker's events include `in_order` as a subsequence. With `all`, every walker's do.
struct WalkerEvents {
  std::string actor;
  std::vector<WalkerEvent> in_order;
};

std::unique_ptr<Expectation> expect(const Crosses& crosses, const OracleContext& context);
std::unique_ptr<Expectation> expect(const WalkerEvents& events, const OracleContext& context);

/// The optimal cost between the walk's ends under its `crossing` rule, in the unit of `Walk::cost`, by
/// Dijkstra's algorithm over portal midpoints. Returns nothing if there is no path.
std::optional<double> least_walk_cost(const NavMesh& mesh, const Walk& walk);

struct LeastWalk {
  double cost = 0;
  std::vector<Vec3> points;  ///< The start, the midpoints of the portals passed, and the goal.
};

/// Like `least_walk_cost`, but also returns an optimal path.
std::optional<LeastWalk> least_walk(const NavMesh& mesh, const Walk& walk);

}  // namespace roadtest
