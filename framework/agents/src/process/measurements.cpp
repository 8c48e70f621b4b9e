#include "measurements.hpp"

#include <cmath>
#include <variant>

namespace roadtest::process {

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
  const double reach = std::abs(own.offset) + reach_along(box, right_of(own.forward)) + room_for_a_bend;
  if (reach < own.width / 2 && !is_oncoming(own)) return {};

  int oncoming = 0;
  int sidewalk = 0;
  for (int row = 0; row < rows; ++row) {
    for (int column = 0; column < columns; ++column) {
      const Vec2 cell{box.half_size.x * ((2.0 * row + 1) / rows - 1),
                      box.half_size.y * ((2.0 * column + 1) / columns - 1)};
      const auto under = map.lane_under(with_z(box.centre.xy() + rotated(cell, box.forward), own.centre.z));
      if (under && is_oncoming(*under)) ++oncoming;
      if (under && map.lane(under->waypoint.lane).type == LaneType::sidewalk) ++sidewalk;
    }
  }
  constexpr double cells = rows * columns;
  return {.opposite_lane = oncoming / cells, .sidewalk = sidewalk / cells};
}

}  // namespace roadtest::process
