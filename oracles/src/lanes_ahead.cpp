#include "lanes_ahead.hpp"

#include <algorithm>
#include <cmath>

#include "roadtest/model/lane_tracker.hpp"

namespace roadtest {
namespace {

/// The spacing, in metres, of the points at which a lane is tested for an obstacle.
constexpr double probe_spacing = 0.5;

/// True if the body may be on ground of this height. In a log, a box spans every level that it may be on.
bool may_stand_at(const Box& body, double ground) {
  const double above_bottom = ground - (body.centre.z - body.half_size.z);
  return above_bottom > -level_tolerance && above_bottom < std::max(level_tolerance, 2 * body.half_size.z);
}

}  // namespace

std::span<const LanesAhead::Stretch> LanesAhead::explore(const Map& map, const LanePosition& front,
                                                         Vec2 heading, double range) {
  stretches_.clear();
  if (dot(front.forward, heading) > 0) stretches_.push_back({front.waypoint.lane, -front.distance});
  for (std::size_t i = 0; i < stretches_.size(); ++i) {
    const auto [lane, entry] = stretches_[i];
    const double exit = entry + map.centre_line(lane).back().distance;
    if (exit > range) continue;
    for (const LaneId next : map.lane(lane).successors) {
      if (std::ranges::find(stretches_.begin() + 1, stretches_.end(), next, &Stretch::lane) ==
          stretches_.end())
        stretches_.push_back({next, exit});
    }
  }
  return stretches_;
}

double distance_along(const Map& map, Waypoint at) {
  const Lane& lane = map.lane(at.lane);
  const std::span<const CentrePoint> centre = map.centre_line(at.lane);
  const auto after = std::ranges::partition_point(
      centre.subspan(1, centre.size() - 2),
      [&](const CentrePoint& point) { return lane.progress(point.s) < lane.progress(at.s); });
  const CentrePoint& before = *(after - 1);
  const double share = after->s == before.s ? 0 : (at.s - before.s) / (after->s - before.s);
  return before.distance + (after->distance - before.distance) * share;
}

bool stands_on(const Map& map, LanesAhead::Stretch stretch, const Box& body, double range) {
  const std::span<const CentrePoint> centre = map.centre_line(stretch.lane);
  for (std::size_t i = 1; i < centre.size(); ++i) {
    const CentrePoint& from = centre[i - 1];
    const double span = centre[i].distance - from.distance;
    const double first = std::max(0.0, -stretch.entry - from.distance);
    const double last = std::min(span, range - stretch.entry - from.distance);
    for (int probe = 0; first + probe * probe_spacing < last; ++probe) {
      const Vec3 point = lerp(from.position, centre[i].position, (first + probe * probe_spacing) / span);
      const Vec2 offset = nearest_point(body, point.xy()) - point.xy();
      if (length(offset) < from.width / 2 && dot(offset, from.forward) >= 0 && may_stand_at(body, point.z))
        return true;
    }
  }
  return false;
}

}  // namespace roadtest
