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
  std::optional<double> z{};  ///< By default, the height of the lane that is nearest in plan view.
};

struct AtSpawnPoint {
  std::size_t index = 0;
};

/// A place some distance along another actor's lane, taking the straightest branch at each fork.
struct AheadOf {
  std::string actor;
  double by = 0;              ///< Metres ahead of that actor; negative is behind.
  std::optional<int> lane{};  ///< The id of another lane of the same road, in place of the actor's lane.
};

/// A place as a scenario gives it.
struct Place {
  std::variant<OnLane, AtPoint, AtSpawnPoint, AheadOf> where;
  double offset = 0;            ///< Metres to the right of `where`.
  std::optional<double> yaw{};  ///< By default, the lane's heading.
  SourcePosition source{};
};

/// A Place, resolved on a map.
struct Location {
  Pose pose;          ///< At the height of the ground.
  Waypoint waypoint;  ///< On the lane that the place names, or else on the nearest.
};

/// Resolves a place. `anchor` is the waypoint of an AheadOf's actor, and a point snaps to a lane of `types`.
/// Throws InputError, at the place's source, when the map has no such place.
Location locate(const Map& map, const Place& place, LaneTypes types = driving_lanes,
                std::optional<Waypoint> anchor = std::nullopt);

}  // namespace roadtest
