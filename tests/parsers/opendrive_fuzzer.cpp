// Any bytes are a map or are refused, and a map can be routed and walked on.

#include <cmath>

#include "roadtest/roadtest.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer calls it.
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace roadtest;
  try {
    const Town town(parse_opendrive({data, size}));
    double length = 0;
    for (const Road& road : town.map().roads()) length += road.length;
    if (length > 3000) return -1;  // Sound, but too slow to breed from.

    for (const Waypoint& at : town.map().spawn_points()) {
      const Pose pose = town.map().pose(at);
      if (!std::isfinite(pose.position.x + pose.position.y + pose.position.z + pose.yaw + pose.pitch))
        std::abort();
      if (!town.map().nearest(pose.position)) std::abort();
      town.map().next(at, 30);
    }
    town.route_graph(2);
    town.lane_graph();
    town.mesh();
  } catch (const InputError& error) {
    if (error.diagnostic().message.empty()) std::abort();
  }
  return 0;
}
