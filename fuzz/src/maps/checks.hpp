#pragma once

#include <utility>
#include <vector>

#include <fmt/core.h>

#include "roadtest/base/random.hpp"
#include "roadtest/fuzz/verify_map.hpp"

namespace roadtest::maps {

/// One pass of `verify_map` over a town.
struct Inspection {
  const TownView& town;
  const Map& map;
  const VerifyOptions& options;
  Random random;
  std::vector<LaneId> lanes;
  std::vector<LaneId> driving;  ///< Those that have a length.
  std::vector<MapFault> faults;

  template <class... Values>
  void report(MapRule rule, fmt::format_string<Values...> text, Values&&... values) {
    faults.push_back({rule, fmt::format(text, std::forward<Values>(values)...)});
  }

  Waypoint random_waypoint(LaneId id) { return {id, random.uniform(map.lane(id).s_min, map.lane(id).s_max)}; }
  /// There must be a driving lane.
  Waypoint random_waypoint() { return random_waypoint(driving[random.below(driving.size())]); }
};

void check_poses(Inspection& inspection);
void check_joints(Inspection& inspection);
void check_nearest(Inspection& inspection);
void check_routes(Inspection& inspection);
void check_mesh(Inspection& inspection);

}  // namespace roadtest::maps
