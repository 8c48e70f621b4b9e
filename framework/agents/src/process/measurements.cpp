#include "measurements.hpp"

#include <cmath>
#include <variant>

namespace roadtest::process {
namespace {

/// Whether nothing of another kind fits between two points of these lanes that are a car's width apart.
bool are_one_surface(const Map& map, LaneId a, LaneId b) {
  const auto is_junction_way = [&](LaneId id) {
    return map.lane(id).junction && driving_lanes.contains(map.lane(id).type);
  };
  return a == b || (is_junction_way(a) && is_junction_way(b));
}

}  // namespace

void Measurements::update(const World& world) {
  const Frame& frame = world.frame();
  if (frame.tick == tick_) return;
  const ActorState& state = frame.state(vehicle_);
  const double seconds = static_cast<double>(frame.tick - tick_) * world.options().step;
  const Vec2 change = (state.velocity.xy() - velocity_) / seconds;
  acceleration_ = {dot(state.forward, change), cross(state.forward, change)};
  velocity_ = state.velocity.xy();
  tick_ = frame.tick;

  for (const Event& event : frame.events) {
    const auto* collision = std::get_if<Collision>(&event.what);
    if (!collision || (event.actor != vehicle_ && collision->other != vehicle_)) continue;
    const auto other = event.actor == vehicle_ ? collision->other : event.actor;
    const ActorKind kind = other ? frame.info(*other).kind : ActorKind::prop;
    double& sum = kind == ActorKind::vehicle  ? impulses_.vehicles
                  : kind == ActorKind::walker ? impulses_.walkers
                                              : impulses_.other;
    sum += collision->impulse;
  }
}

Measurements::Shares Measurements::shares(const World& world) const {
  constexpr int rows = 5;
  constexpr int columns = 10;
  constexpr double room_for_a_bend = 0.4;
  const Map& map = world.map();
  const Box box = world.frame().body(vehicle_);
  const LanePosition& own = world.lane_position(vehicle_);
  const auto is_oncoming = [&](const LanePosition& on) {
    const Lane& lane = map.lane(on.waypoint.lane);
    return driving_lanes.contains(lane.type) && !lane.junction && dot(on.forward, box.forward) < 0;
  };
  const double reach = std::abs(own.offset) + half_extent_along(box, right_of(own.forward)) + room_for_a_bend;
  if (reach < own.width / 2 && !is_oncoming(own)) return {};

  int oncoming = 0;
  int sidewalk = 0;
  const auto count = [&](const std::optional<LanePosition>& under, int cells) {
    if (under && is_oncoming(*under)) oncoming += cells;
    if (under && map.lane(under->waypoint.lane).type == LaneType::sidewalk) sidewalk += cells;
  };
  for (int row = 0; row < rows; ++row) {
    const auto under = [&](int column) {
      const Vec2 cell{box.half_size.x * ((2.0 * row + 1) / rows - 1),
                      box.half_size.y * ((2.0 * column + 1) / columns - 1)};
      return map.lane_under(with_z(box.centre.xy() + rotated(cell, box.forward), own.centre.z));
    };
    const auto left = under(0);
    const auto right = under(columns - 1);
    if (left && right && are_one_surface(map, left->waypoint.lane, right->waypoint.lane)) {
      count(left, columns);
      continue;
    }
    count(left, 1);
    count(right, 1);
    for (int column = 1; column < columns - 1; ++column) count(under(column), 1);
  }
  constexpr double cells = rows * columns;
  return {.opposite_lane = oncoming / cells, .sidewalk = sidewalk / cells};
}

}  // namespace roadtest::process
