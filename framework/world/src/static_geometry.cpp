#include <algorithm>

#include "roadtest/geometry/angle.hpp"
#include "world_parts.hpp"

namespace roadtest {
namespace {

/// The waypoint this far before a signal's line, kept just inside the lane's section.
Waypoint before(const Map& map, const SignalLine& line, double distance) {
  constexpr double inside = 1e-5;
  const Lane& lane = map.lane(line.at.lane);
  const double progress = std::max(lane.progress(line.at.s) - distance, std::min(inside, lane.length()));
  return {line.at.lane, lane.s_after(progress)};
}

Trigger box_at(const Map& map, SignalId signal, Waypoint at, Vec3 half_size) {
  const Pose pose = map.pose(at);
  return {.signal = signal,
          .at = at,
          .box = {.centre = pose.position, .forward = direction(pose.yaw), .half_size = half_size}};
}

/// A cube that ends at the sign.
Trigger speed_trigger_of(const Map& map, const SignalLine& line) {
  constexpr double share_of_width = 0.7;
  const double half = share_of_width * map.width(line.at) / 2;
  return box_at(map, line.signal, before(map, line, half), {half, half, half});
}

std::vector<Trigger> triggers_of(const Map& map) {
  std::vector<Trigger> triggers;
  for (const SignalLine& line : map.signal_lines()) {
    const SignalKind kind = map.signal(line.signal).kind;
    if (kind == SignalKind::speed_limit) triggers.push_back(speed_trigger_of(map, line));
    if (kind == SignalKind::light || kind == SignalKind::stop || kind == SignalKind::yield)
      triggers.push_back(trigger_of(map, line));
  }
  return triggers;
}

template <class Things>
std::vector<Box> boxes_of(const Things& things) {
  std::vector<Box> boxes(things.size());
  std::ranges::transform(things, boxes.begin(), &Things::value_type::box);
  return boxes;
}

}  // namespace

Trigger trigger_of(const Map& map, const SignalLine& line) {
  constexpr double setback = 3;
  constexpr double half_length = 1.5;
  constexpr double half_height = 1;
  const Waypoint at = before(map, line, setback);
  return box_at(map, line.signal, at, {half_length, map.width(at) / 4, half_height});
}

World::StaticGeometry::StaticGeometry(const Map& map)
    : triggers(triggers_of(map)), trigger_boxes(boxes_of(triggers)), objects(boxes_of(map.objects())) {}

}  // namespace roadtest
