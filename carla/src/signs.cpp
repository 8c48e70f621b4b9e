#include "roadtest/carla/signs.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include <fmt/core.h>

#include "roadtest/geometry/angle.hpp"
#include "roadtest/geometry/units.hpp"
#include "roadtest/world/world.hpp"

namespace roadtest::carla {
namespace {

std::string type_id_of(const Signal& signal) {
  if (signal.kind == SignalKind::light) return "traffic.traffic_light";
  if (signal.kind == SignalKind::stop) return "traffic.stop";
  if (signal.kind == SignalKind::yield) return "traffic.yield";
  // CARLA has no type for the end of a limit.
  const bool is_limit = signal.speed_limit > 0 && signal.speed_limit != infinity;
  return is_limit ? fmt::format("traffic.speed_limit.{:.0f}", to_kmh(signal.speed_limit)) : "traffic.unknown";
}

SignPost post_of(const Map& map, SignalId signal, std::vector<Waypoint> triggers) {
  constexpr double half_length = 1.5;
  constexpr double half_height = 1;
  std::ranges::sort(triggers, {}, [](Waypoint at) { return std::pair(at.lane, at.s); });
  const Vec3 centre = map.pose(triggers[triggers.size() / 2]).position;
  double half_width = 0;
  for (const Waypoint trigger : triggers)
    half_width = std::max(half_width, distance(map.pose(trigger).position, centre) + map.width(trigger) / 4);
  return {.signal = signal,
          .type_id = type_id_of(map.signal(signal)),
          .mount = {.position = map.signal(signal).pose.position,
                    .yaw = wrapped(map.pose(triggers.front()).yaw + pi / 2)},
          .trigger_centre = centre,
          .trigger_half_size = {half_width, half_length, half_height},
          .triggers = std::move(triggers)};
}

}  // namespace

SignPosts::SignPosts(const Map& map) {
  std::map<std::tuple<SignalId, RoadId, bool>, std::vector<Waypoint>> approaches;
  for (const SignalLine& line : map.signal_lines()) {
    const Lane& lane = map.lane(line.at.lane);
    approaches[{line.signal, lane.road, lane.with_s}].push_back(trigger_of(map, line).at);
  }
  for (auto& [approach, triggers] : approaches)
    all.push_back(post_of(map, std::get<SignalId>(approach), std::move(triggers)));
}

}  // namespace roadtest::carla
