#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "roadtest/map/map.hpp"
#include "roadtest/model/frame.hpp"

namespace roadtest {

/// Heights that differ by more metres than this are on different levels. A bridge clears a road by over 4 m.
inline constexpr double level_tolerance = 3;

/// True if the height may be unknown: a log without heights has z = 0 throughout.
inline bool may_lack_height(Vec3 position) { return position.z == 0; }

/// Map-matches a moving point to lanes of these types, starting from its `last` position if there is one.
/// Returns nothing if the map has no such lane.
inline std::optional<LanePosition> match_to_lane(const Map& map, std::optional<LanePosition> last, Vec3 point,
                                                 Vec2 heading, LaneTypes types) {
  if (!last) last = map.nearest(point, types);
  if (!last) return std::nullopt;
  if (may_lack_height(point)) point.z = last->centre.z;
  return map.follow(*last, point, heading, types);
}

/// A point of an actor that is matched to a lane. All three are at the height of the actor's origin.
enum class ReferencePoint : std::uint8_t {
  origin,  ///< The pose's position, matched to driving lanes.
  front,   ///< The middle of the bounding box's front edge, matched to driving lanes.
  centre,  ///< The bounding box's centre, matched to any lane of the roadway.
};

/// Finds the lanes under one run's actors, on demand and at most once per Frame for each ReferencePoint.
///
/// A lookup starts from the previous result, which decides between a junction's overlapping lanes. So that no
/// caller's results depend on another caller, each must ask in every Frame in which the actor is present,
/// from the first such Frame until it needs no more results.
class LaneTracker {
 public:
  /// Returns nothing if the map has no suitable lane. Allocates only when an actor is new.
  std::optional<LanePosition> locate(const Map& map, const Frame& frame, ActorId actor,
                                     ReferencePoint reference);

  /// How many lookups went to the map, and were not answered from the cache.
  std::int64_t lookups() const { return lookups_; }

 private:
  struct Lookup {
    std::optional<std::int64_t> tick;
    Vec3 point;
    std::optional<LanePosition> position;
  };

  std::vector<std::array<Lookup, 3>> latest_;  ///< By ActorId, then by ReferencePoint.
  std::int64_t lookups_ = 0;
};

}  // namespace roadtest
