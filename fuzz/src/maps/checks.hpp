#pragma once

#include <utility>
#include <vector>

#include <fmt/core.h>

#include "roadtest/base/random.hpp"
#include "roadtest/fuzz/verify_map.hpp"

namespace roadtest::maps {

/// The inputs, the random stream and the faults found so far of one `verify_map` call.
struct VerifyContext {
  const TownView& town;
  const Map& map;
  const VerifyOptions& options;
  Random random;
  std::vector<LaneId> lanes;
  std::vector<LaneId> driving;  ///< The driving lanes of non-zero length.
  std::vector<MapFault> faults;

  template <class... Values>
  void report(MapRule rule, fmt::format_string<Values...> text, Values&&... values) {
    faults.push_back({rule, fmt::format(text, std::forward<Values>(values)...)});
  }

  Waypoint random_waypoint(LaneId id) { return {id, random.uniform(map.lane(id).s_min, map.lane(id).s_max)}; }
  /// A random waypoint on any driving lane. `driving` must not be empty.
  Waypoint random_waypoint() { return random_waypoint(driving[random.below(driving.size())]); }
};

void check_poses(VerifyContext& context);
void check_lane_links(VerifyContext& context);
void check_nearest(VerifyContext& context);
void check_routes(VerifyContext& context);
void check_mesh(VerifyContext& context);

}  // namespace roadtest::maps
