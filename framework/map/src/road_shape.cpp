#include "road_shape.hpp"

#include "roadtest/geometry/angle.hpp"
#include "roadtest/geometry/units.hpp"

namespace roadtest {
namespace {

/// The length of `velocity`, scaled first so that squaring cannot overflow or underflow.
double speed_of(Vec2 velocity) {
  if (velocity.y == 0) return std::abs(velocity.x);
  const double scale = std::max(std::abs(velocity.x), std::abs(velocity.y));
  return scale * length(velocity / scale);
}

}  // namespace

Pose TrackPoint::pose(bool with_s) const {
  const bool parallel = velocity.y == 0 && velocity.x >= 0;
  const double yaw = wrapped(reference.heading + (parallel ? 0 : angle_of(velocity)));
  const double pitch = rise == 0 ? 0 : angle_of({speed_of(velocity), with_s ? -rise : rise});
  return {position, with_s ? yaw : yaw + (yaw > 0 ? -pi : pi), pitch};
}

Vec2 TrackPoint::forward(bool with_s) const {
  const double speed = speed_of(velocity);
  const Vec2 along = speed == 0 ? reference.forward : rotated(velocity / speed, reference.forward);
  return with_s ? along : -along;
}

double TrackPoint::climb(bool with_s) const {
  const double speed = speed_of(velocity);
  if (rise == 0 || speed == 0) return 0;
  return (with_s ? rise : -rise) / speed;
}

}  // namespace roadtest
