#include "scene/ground.hpp"

namespace roadtest {

double surface_rise(const Map& map, LaneId lane) {
  return map.lane(lane).type == LaneType::sidewalk ? kerb_height : 0;
}

double ground_height(const Map& map, const Terrain& terrain, Vec3 near) {
  const std::optional<LanePosition> under = map.lane_under(near);
  return under ? under->centre.z + surface_rise(map, under->waypoint.lane) : terrain.height(near.xy());
}

}  // namespace roadtest
