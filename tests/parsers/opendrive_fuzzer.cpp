// Any input must be refused with an InputError, or give a map on which routes and a navigation mesh can be
// built.

#include <cmath>

#include "roadtest/base/encoding.hpp"
#include "roadtest/roadtest.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer calls it.
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace roadtest;
  try {
    const Town town(parse_opendrive(decode_text({data, size})));
    double length = 0;
    for (const Road& road : town.map().roads()) length += road.length;
    if (length > 3000) return -1;  // A valid map, but too slow to keep in the corpus.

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
