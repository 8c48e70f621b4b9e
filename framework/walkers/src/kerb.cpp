#include "kerb.hpp"

#include <algorithm>

#include "roadtest/geometry/units.hpp"
#include "steering.hpp"

namespace roadtest::walkers {
namespace {

/// A light governs its lane from this far before its line to this far past it.
constexpr double before_line = 6;
constexpr double past_line = 12;
/// A walker needs this long to get from where it waits onto the road.
constexpr double step_off_time = 1.2;

constexpr double look_ahead = 6;
/// The walker credits a driver with this much: seconds, m/s², and metres to spare.
constexpr double reaction_time = 0.5;
constexpr double braking = 4;
constexpr double spare_room = 2;
/// Enough for a driver at 100 km/h.
constexpr double sight = 120;

bool is_light(const Map& map, const SignalLine& line) {
  return map.signal(line.signal).kind == SignalKind::light;
}

bool is_just_ahead(const Box& body, Vec2 walker, const WayAcross& way) {
  const Vec2 ahead = normalized(way.line.to - way.line.from);
  return distance(nearest_point(body, walker), walker) <= look_ahead &&
         dot(body.centre.xy() - walker, ahead) + half_extent_along(body, ahead) >= 0;
}

bool cannot_stop(const Box& body, Vec2 velocity, const WayAcross& way) {
  const Vec2 target = lerp(way.line.from, way.line.to, nearest_fraction(way.line, body.centre.xy()));
  const double gap = distance(nearest_point(body, target), target);
  const double speed = length(velocity);
  const double needed = speed * reaction_time + speed * speed / (2 * braking) + spare_room;
  return gap < needed && dot(velocity, target - body.centre.xy()) > 0;
}

}  // namespace

void find_governing_lights(const Map& map, const WayAcross& way, std::vector<SignalId>& lights) {
  lights.clear();
  for (const SignalLine& line : map.signal_lines()) {
    if (!is_light(map, line) || std::abs(line.centre.z - way.height) > other_level) continue;
    const Vec2 centre = line.centre.xy();
    const Segment governed{centre - line.forward * before_line, centre + line.forward * past_line};
    if (crossing(way.line, governed) && std::ranges::find(lights, line.signal) == lights.end()) {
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

bool lets_vehicles_go(const World& world, SignalId light) {
  const LightState state = world.frame().light(light);
  if (state == LightState::red) return world.time_to_change(light) < step_off_time;
  return state != LightState::off;
}

bool vehicle_in_the_way(const Frame& frame, const PointGrid& vehicles, Vec2 walker, const WayAcross& way,
                        bool minds_standing) {
  bool found = false;
  vehicles.for_each_within(walker, sight, [&](std::uint32_t item) {
    const auto id = id_at<ActorId>(item);
    if (found) return;
    const ActorState& state = frame.state(id);
    if (std::abs(state.pose.position.z - way.height) > other_level) return;
    const bool moves = state.speed() > standing_speed;
    if (!moves && !minds_standing) return;
    const Box body = frame.body(id);
    found = is_just_ahead(body, walker, way) || (moves && cannot_stop(body, state.velocity.xy(), way));
  });
  return found;
}

}  // namespace roadtest::walkers
