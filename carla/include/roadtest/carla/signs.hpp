#pragma once

#include <string>
#include <vector>

#include "roadtest/map/map.hpp"
#include "roadtest/model/sensor_spec.hpp"

namespace roadtest::carla {

/// A light or a sign, for one direction of traffic on one road. As in CARLA it has one trigger box, across
/// all its lanes.
struct SignPost {
  SignalId signal{};
  std::string type_id;  ///< Such as `traffic.stop`.
  Mount mount;          ///< As in CARLA's towns, its x axis lies across the road.
  Vec3 trigger_centre;  ///< In the world's axes, on the middle lane.
  Vec3 trigger_half_size;
  std::vector<Waypoint> triggers;  ///< The middle of the trigger on each lane.
};

/// A map's lights and signs as CARLA's actors, for `TownView::derived`.
struct SignPosts {
  explicit SignPosts(const Map& map);

  std::vector<SignPost> all;  ///< In order of their signals.
};

}  // namespace roadtest::carla
