#include "placement.hpp"

#include <algorithm>
#include <cmath>

namespace roadtest::carla {
namespace {

/// The height of a map's lowest lane, or 0 if that is lower.
struct Floor {
  explicit Floor(const Map& map) {
    for (std::size_t lane = 0; lane < map.lanes().size(); ++lane) {
      for (const CentrePoint& point : map.centre_line(id_at<LaneId>(lane))) z = std::min(z, point.position.z);
    }
  }

  double z = 0;
};

}  // namespace

void require_valid(const Mount& transform) {
  constexpr double furthest = 1e8;
  if (!(length(transform.position) <= furthest &&
        std::abs(transform.pitch) + std::abs(transform.yaw) + std::abs(transform.roll) <= furthest))
    throw InputError("a transform must be finite, and within 100,000 km of the origin");
}

void require_speed(Vec3 velocity) {
  constexpr double fastest = 150;
  if (!(length(velocity) <= fastest)) throw InputError("a velocity must be finite, and at most 150 m/s");
}

bool is_set_aside(const TownView& town, const Quirks& quirks, ActorKind kind, Vec3 half_size, Vec3 position) {
  constexpr double depth_under_floor = 2;
  constexpr double depth_under_road = 40;
  if (quirks.carla_physics && kind == ActorKind::prop && half_size.z < half_height_of_flat_prop) return true;
  if (position.z == 0) return false;  // A script that knows no heights gives 0, also on a high map.
  if (position.z < town.derived<Floor>().z - depth_under_floor) return true;
  const auto lane = town.map().nearest(position, LaneTypes::all());
  return lane && position.z < lane->centre.z - depth_under_road;
}

}  // namespace roadtest::carla
