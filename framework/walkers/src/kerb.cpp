#include "kerb.hpp"

#include <algorithm>

#include "roadtest/geometry/units.hpp"
#include "steering.hpp"

namespace roadtest::walkers {
namespace {

/// A light applies to walkers who cross its lane from `before_line` metres before its stop line to
/// `past_line` metres after.
constexpr double before_line = 6;
constexpr double past_line = 12;
/// The seconds that a walker needs to get from its waiting place onto the road.
constexpr double step_off_time = 1.2;

constexpr double look_ahead = 6;
/// The stopping-distance model that a walker assumes for drivers: seconds, m/s², and a margin in metres.
constexpr double reaction_time = 0.5;
constexpr double braking = 4;
constexpr double spare_room = 2;
/// How far a walker looks for vehicles, in metres. It covers the stopping distance from 100 km/h.
constexpr double max_vehicle_range = 120;

bool is_light(const Map& map, const SignalLine& line) {
  return map.signal(line.signal).kind == SignalKind::light;
}

bool is_just_ahead(const Box& body, Vec2 walker, const RoadCrossing& road_crossing) {
  const Vec2 ahead = normalized(road_crossing.line.to - road_crossing.line.from);
  return distance(nearest_point(body, walker), walker) <= look_ahead &&
         dot(body.centre.xy() - walker, ahead) + half_extent_along(body, ahead) >= 0;
}

bool cannot_stop(const Box& body, Vec2 velocity, const RoadCrossing& road_crossing) {
  const Vec2 target = lerp(road_crossing.line.from, road_crossing.line.to,
                           nearest_fraction(road_crossing.line, body.centre.xy()));
  const double gap = distance(nearest_point(body, target), target);
  const double speed = length(velocity);
  const double needed = speed * reaction_time + speed * speed / (2 * braking) + spare_room;
  return gap < needed && dot(velocity, target - body.centre.xy()) > 0;
}

}  // namespace

void find_governing_lights(const Map& map, const RoadCrossing& road_crossing, std::vector<SignalId>& lights) {
  lights.clear();
  for (const SignalLine& line : map.signal_lines()) {
    if (!is_light(map, line) || std::abs(line.centre.z - road_crossing.height) > level_separation) continue;
    const Vec2 centre = line.centre.xy();
    const Segment governed{centre - line.forward * before_line, centre + line.forward * past_line};
    if (crossing(road_crossing.line, governed) && std::ranges::find(lights, line.signal) == lights.end()) {
      lights.push_back(line.signal);
    }
  }
}

void find_nearest_light(const Map& map, Vec3 walker, std::vector<SignalId>& lights) {
  lights.clear();
  double least = infinity;
  for (const SignalLine& line : map.signal_lines()) {
    if (!is_light(map, line) || distance(line.centre, walker) >= least) continue;
    least = distance(line.centre, walker);
    lights.assign(1, line.signal);
  }
}

bool light_permits_traffic(const World& world, SignalId light) {
  const LightState state = world.frame().light(light);
  if (state == LightState::red) return world.time_to_change(light) < step_off_time;
  return state != LightState::off;
}

bool vehicle_blocks_crossing(const Frame& frame, const PointGrid& vehicles, Vec2 walker,
                             const RoadCrossing& road_crossing, bool include_stationary) {
  bool found = false;
  vehicles.for_each_within(walker, max_vehicle_range, [&](std::uint32_t item) {
    const auto id = id_at<ActorId>(item);
    if (found) return;
    const ActorState& state = frame.state(id);
    if (std::abs(state.pose.position.z - road_crossing.height) > level_separation) return;
    const bool moves = state.speed() > stationary_speed;
    if (!moves && !include_stationary) return;
    const Box body = frame.body(id);
    found = is_just_ahead(body, walker, road_crossing) ||
            (moves && cannot_stop(body, state.velocity.xy(), road_crossing));
  });
  return found;
}

}  // namespace roadtest::walkers
