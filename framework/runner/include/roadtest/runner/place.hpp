#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <variant>

#include "roadtest/base/diagnostic.hpp"
#include "roadtest/map/map.hpp"

namespace roadtest {

struct OnLane {
  std::string road;
  int lane = -1;
  double s = 0;
};

struct AtPoint {
  double x = 0;
  double y = 0;
  std::optional<double> z{};  ///< By default, that of the lane which is nearest in plan.
};

struct AtSpawnPoint {
  std::size_t index = 0;
};

/// Along an actor's lane, by the straightest way at each fork.
struct AheadOf {
  std::string actor;
  double by = 0;              ///< Negative is behind.
  std::optional<int> lane{};  ///< Another lane of the road there.
};

/// A place as a scenario gives it.
struct Place {
  std::variant<OnLane, AtPoint, AtSpawnPoint, AheadOf> where;
  double offset = 0;            ///< Metres to the right of that.
  std::optional<double> yaw{};  ///< By default, the lane's.
  SourcePosition source{};
};

/// A place as it lies on a map.
struct Location {
  Pose pose;          ///< On the ground.
  Waypoint waypoint;  ///< On the lane that the place names, or else on the nearest.
};

/// `anchor` is where the actor of an AheadOf is, and a point's nearest lane is one of `types`.
/// Throws InputError, at the place's source, when the map has no such place.
Location locate(const Map& map, const Place& place, LaneTypes types = driving_lanes,
                std::optional<Waypoint> anchor = std::nullopt);

}  // namespace roadtest
