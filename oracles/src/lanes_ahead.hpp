#pragma once

#include <span>
#include <vector>

#include "roadtest/map/map.hpp"

namespace roadtest {

/// The lanes that lie ahead of a vehicle's front.
class LanesAhead {
 public:
  struct Stretch {
    LaneId lane{};
    /// Metres from the vehicle's front to the lane's entry; negative for the current lane.
    double entry = 0;
  };

  /// The lanes within `range` ahead; empty if the vehicle faces against its lane. The span is valid until the
  /// next call.
  std::span<const Stretch> explore(const Map& map, const LanePosition& front, Vec2 heading, double range);

 private:
  std::vector<Stretch> stretches_;
};

/// The distance from the lane's entry to `at`, in metres along the lane's centre line.
double distance_along(const Map& map, Waypoint at);

/// True if `body` overlaps the lane within `range` ahead of the vehicle's front.
bool stands_on(const Map& map, LanesAhead::Stretch stretch, const Box& body, double range);

}  // namespace roadtest
