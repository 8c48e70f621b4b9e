#include "measurements.hpp"

#include <variant>

#include "roadtest/model/footprint.hpp"

namespace roadtest::process {

void Measurements::update(const World& world) {
  const Frame& frame = world.frame();
  shares_ = {.opposite_lane = footprint_share(WrongGround::oncoming, world.map(), frame, vehicle_, lanes_),
             .sidewalk = footprint_share(WrongGround::sidewalk, world.map(), frame, vehicle_, lanes_)};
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

}  // namespace roadtest::process
