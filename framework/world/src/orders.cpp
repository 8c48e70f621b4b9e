// Orders to the world's actors: controls, placements, velocities and changes to their physics.

#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/core.h>

#include "roadtest/geometry/angle.hpp"
#include "world_internal.hpp"

namespace roadtest {

void tilt_with_road(Vec3& velocity, const Drive& drive, double cos_pitch, const Quirks& quirks) {
  if (quirks.carla_physics || drive.uphill == 0 || velocity.z != 0) return;
  velocity = with_z(velocity.xy() * cos_pitch, drive.state.speed * drive.uphill);
}

void World::apply_control(ActorId vehicle, const Control& control) {
  Body& body = take_over(vehicle, ActorKind::vehicle);
  if (!std::isfinite(control.throttle + control.brake + control.steer)) {
    throw InputError(fmt::format("at tick {}, the control of \"{}\" is not finite", frame_.tick,
                                 frame_.info(vehicle).name));
  }
  body.motion = Body::Motion::controlled;
  drives_[index_of(vehicle)].control = {.throttle = std::clamp(control.throttle, 0.0, 1.0),
                                        .brake = std::clamp(control.brake, 0.0, 1.0),
                                        .steer = std::clamp(control.steer, -1.0, 1.0),
                                        .hand_brake = control.hand_brake,
                                        .reverse = control.reverse};
}

void World::apply_control(ActorId walker, const WalkerControl& control) {
  Body& body = take_over(walker, ActorKind::walker);
  body.motion = Body::Motion::controlled;
  body.walker_control = {normalized(control.direction), control.speed};
}

void World::hold_speed(ActorId vehicle, std::optional<double> speed) {
  Body& body = take_over(vehicle, ActorKind::vehicle);
  if (!std::isfinite(speed.value_or(0))) throw InputError("a velocity must be finite");
  Drive& drive = drives_[index_of(vehicle)];
  drive.speed_held = speed.has_value();
  drive.target_speed.reset();
  if (!speed) return;
  if (body.motion == Body::Motion::fixed) body.motion = Body::Motion::parked;
  set_drive_speed(vehicle, *speed);
}

void World::seek_speed(ActorId vehicle, double speed) {
  if (options_.quirks.carla_physics) return hold_speed(vehicle, speed);
  Body& body = take_over(vehicle, ActorKind::vehicle);
  if (!std::isfinite(speed)) throw InputError("a velocity must be finite");
  Drive& drive = drives_[index_of(vehicle)];
  body.motion = Body::Motion::controlled;
  drive.speed_held = true;
  drive.target_speed = speed;
  drive.state.gear = drive.model->cruising(drive.state.speed).gear;
}

void World::set_drive_speed(ActorId vehicle, double speed) {
  Drive& drive = drives_[index_of(vehicle)];
  if (speed == drive.state.speed) return;
  const DriveState cruising = drive.model->cruising(speed);
  drive.state.speed = cruising.speed;
  drive.state.engine_speed = cruising.engine_speed;
  drive.state.gear = cruising.gear;
  drive.state.next_gear = 0;
}

void World::move(ActorId actor, const Pose& pose, Vec3 velocity) {
  Body& body = take_over(actor);
  body.motion = Body::Motion::fixed;
  body.placement = {pose, velocity};
}

void World::teleport(ActorId actor, const Pose& pose) {
  const Body& body = take_over(actor);
  follow_script(actor, pose, body.velocity_after_impact.value_or(frame_.state(actor).velocity));
}

void World::start_script(ActorId actor) { checked_body(actor).scripted = true; }

bool World::is_scripted(ActorId actor) const { return bodies_[index_of(actor)].scripted; }

void World::follow_script(ActorId actor, const Pose& pose, Vec3 velocity) {
  Body& body = checked_body(actor);
  if (!is_finite(pose.position) || !std::isfinite(pose.yaw)) throw InputError("a pose must be finite");
  body.placement = {{pose.position, wrapped(pose.yaw)}, velocity};
}

void World::set_velocity(ActorId actor, Vec3 velocity) {
  Body& body = take_over(actor);
  if (!is_finite(velocity)) throw InputError("a velocity must be finite");
  ActorState& state = frame_.actors[index_of(actor)];
  state.velocity = velocity;
  body.velocity_after_impact.reset();
  if (body.placement) body.placement->velocity = velocity;
  if (body.kind != ActorKind::vehicle) return;
  set_drive_speed(actor, dot(velocity.xy(), state.forward));
  tilt_with_road(state.velocity, drive(actor), body.cos_pitch, options_.quirks);
}

double World::mass(ActorId actor) const { return bodies_[index_of(actor)].mass; }

void World::add_impulse(ActorId actor, Vec3 impulse) {
  Body& body = take_over(actor);
  if (!is_finite(impulse)) throw InputError("an impulse must be finite");
  if (!body.can_be_pushed()) return;
  const ActorState& state = frame_.state(actor);
  const Vec2 change = impulse.xy() / body.mass;
  set_velocity(actor, body.velocity_after_impact.value_or(state.velocity) + with_z(change, 0));
  if (body.kind == ActorKind::vehicle) body.skid += cross(state.forward, change);
}

void World::set_yaw_rate(ActorId vehicle, double yaw_rate) {
  Body& body = take_over(vehicle, ActorKind::vehicle);
  if (!std::isfinite(yaw_rate)) throw InputError("an angular velocity must be finite");
  body.given_yaw_rate = {yaw_rate, frame_.tick + 1};
}

void World::simulate_physics(ActorId actor, bool enabled) {
  Body& body = take_over(actor);
  body.has_physics = enabled;
  if (!enabled) return set_velocity(actor, {});
  if (body.kind == ActorKind::prop) loosen(actor);
  broad_phase_stale_ = true;
  if (!body.is_fixed()) snap_to_ground(actor);
}

void World::set_collisions(ActorId actor, bool enabled) { checked_body(actor).collides = enabled; }

void World::hold_gear(ActorId vehicle, std::optional<int> gear) {
  const Body& body = checked_body(vehicle, ActorKind::vehicle);
  if (gear) gear = std::clamp(*gear, -1, static_cast<int>(body.model->physics().gears.size()));
  drives_[index_of(vehicle)].manual_gear = gear;
}

void World::set_model(ActorId vehicle, std::shared_ptr<const VehicleModel> model) {
  Body& body = checked_body(vehicle, ActorKind::vehicle);
  Drive& drive = drives_[index_of(vehicle)];
  const int top_gear = static_cast<int>(model->physics().gears.size());
  drive.model = model.get();
  drive.state.gear = std::min(drive.state.gear, top_gear);
  drive.state.next_gear = std::min(drive.state.next_gear, top_gear);
  body.mass = model->physics().mass;
  body.model = std::move(model);
  hold_gear(vehicle, drive.manual_gear);
}

}  // namespace roadtest
