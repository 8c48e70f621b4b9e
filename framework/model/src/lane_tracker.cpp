#include "roadtest/model/lane_tracker.hpp"

namespace roadtest {
namespace {

Vec3 position_of(const Frame& frame, ActorId actor, ReferencePoint reference) {
  const Vec3 origin = frame.state(actor).pose.position;
  if (reference == ReferencePoint::origin) return origin;
  const Box box = frame.body(actor);
  return with_z(reference == ReferencePoint::front ? front(box) : box.centre.xy(), origin.z);
}

}  // namespace

std::optional<LanePosition> LaneTracker::locate(const Map& map, const Frame& frame, ActorId actor,
                                                ReferencePoint reference) {
  if (index_of(actor) >= latest_.size()) latest_.resize(frame.actors.size());
  Lookup& latest = latest_[index_of(actor)][index_of(reference)];
  const Vec3 point = position_of(frame, actor, reference);
  if (latest.tick == frame.tick && latest.point == point) return latest.position;

  ++lookups_;
  const LaneTypes types = reference == ReferencePoint::centre ? roadway_lanes : driving_lanes;
  latest = {frame.tick, point, match_to_lane(map, latest.position, point, frame.state(actor).forward, types)};
  return latest.position;
}

}  // namespace roadtest
