#include <algorithm>

#include "build.hpp"

namespace roadtest {
namespace {

/// From a lane's entry to the middle of a car that stands wholly on it, with room behind.
constexpr double setback = 4;
constexpr double narrowest_lane = 2.2;

}  // namespace

void choose_spawn_points(MapData& map) {
  // A map of nothing but junctions or short lanes has to make do with those.
  for (const bool choosy : {true, false}) {
    for (std::size_t i = 0; i < map.lanes.size(); ++i) {
      const Lane& lane = map.lanes[i];
      if (!driving_lanes.contains(lane.type) || (choosy && (lane.junction || lane.length() < 2 * setback)))
        continue;
      const Waypoint at{id_at<LaneId>(i), lane.s_after(std::min(setback, lane.length() / 2))};
      if (map.width(at) >= narrowest_lane) map.spawn_points.push_back(at);
    }
    if (!map.spawn_points.empty()) return;
  }
}

}  // namespace roadtest
