// Orders that any body takes, and those of walkers. One that is set aside keeps them until it comes back.

#include <array>
#include <cmath>
#include <utility>

#include <fmt/core.h>

#include "placement.hpp"
#include "roadtest/carla/episode.hpp"
#include "roadtest/geometry/angle.hpp"

namespace roadtest::carla {

const Body& Episode::body_of(Id id, std::optional<ActorKind> kind) const {
  constexpr std::array kinds{"vehicle", "walker", "prop"};
  const Actor& found = actor(id);
  if (found.body() != nullptr && found.is(kind.value_or(found.body()->kind))) return *found.body();
  throw Refused(fmt::format("actor {} is a {}, not a {}", id, found.description.id,
                            kind ? kinds.at(index_of(*kind)) : "vehicle, a walker or a prop"));
}

Body& Episode::body_of(Id id, std::optional<ActorKind> kind) {
  return const_cast<Body&>(std::as_const(*this).body_of(id, kind));  // NOLINT(*-const-cast)
}

void Episode::move_body(Actor& actor, const Mount& to) {
  Body& body = std::get<Body>(actor.part);
  const bool aside = is_set_aside(town(), world().options().quirks, body.kind, actor.half_size, to.position);
  const bool was_aside = std::exchange(body.is_set_aside, aside);
  actor.mount = to;
  body.placed_for_tick = world().frame().tick + 1;
  if (aside && !was_aside) manager_->destroy(body.actor);
  if (aside) return;
  if (was_aside) bring_back(actor);
  world().teleport(body.actor, pose_of(to));
}

void Episode::bring_back(Actor& actor) {
  Body& body = std::get<Body>(actor.part);
  world().place(body.actor, pose_of(actor.mount), {});
  world().simulate_physics(body.actor, body.has_physics);
  world().set_collisions(body.actor, body.collides);
  if (body.physics) update_model(body, *body.physics);
  if (body.control) drive(body, *body.control);
  if (body.kind == ActorKind::walker) apply_control(actor.id, body.walker_control);
  if (body.held_speed) hold_velocity(actor.id, Vec3{*body.held_speed, 0, 0});
  if (body.velocity_on_return != Vec3{}) set_velocity(actor.id, std::exchange(body.velocity_on_return, {}));
}

/// A vehicle that has had no control is parked, but CARLA's rolls on when it is pushed.
void Episode::release_brakes(Body& vehicle) {
  const bool is_parked = vehicle.kind == ActorKind::vehicle && !vehicle.control &&
                         client_ == Client::script && world().options().quirks.carla_physics &&
                         !manager_->is_driven(vehicle.actor);
  if (is_parked) drive(vehicle, {});
}

void Episode::set_velocity(Id id, Vec3 velocity) {
  require_speed(velocity);
  Body& body = body_of(id);
  if (body.is_set_aside) {
    body.velocity_on_return = velocity;
    return;
  }
  if (velocity != Vec3{}) release_brakes(body);
  world().set_velocity(body.actor, velocity);
}

double Episode::about_vertical(Vec3 rotation) {
  if (rotation.xy() != Vec2{})
    warnings_.emplace_back("only the z of an angular velocity, impulse or torque has an effect in roadtest");
  return rotation.z;
}

void Episode::set_yaw_rate(Id id, double yaw_rate) {
  const Body& body = body_of(id);
  if (body.kind != ActorKind::vehicle && yaw_rate != 0)
    throw Unsupported("roadtest can give an angular velocity only to a vehicle");
  if (body.kind == ActorKind::vehicle && !body.is_set_aside) world().set_yaw_rate(body.actor, yaw_rate);
}

void Episode::set_angular_velocity(Id id, Vec3 degrees_per_second) {
  set_yaw_rate(id, from_degrees(about_vertical(degrees_per_second)));
}

void Episode::add_impulse(Id id, Vec3 impulse, std::optional<Vec3> point) {
  Body& body = body_of(id);
  if (body.is_set_aside) return;
  if (impulse.z != 0) warnings_.emplace_back("the vertical part of an impulse or a force has no effect");
  const ActorState& state = world().frame().state(body.actor);
  require_speed(state.velocity + with_z(impulse.xy() / world().mass(body.actor), 0));
  if (impulse.xy() == Vec2{}) return;
  if (point && body.kind == ActorKind::vehicle)
    spin(id, cross((*point - state.pose.position).xy(), impulse.xy()));
  release_brakes(body);
  world().add_impulse(body.actor, impulse);
}

void Episode::add_force(Id id, Vec3 force, std::optional<Vec3> point) {
  add_impulse(id, force * world().options().step, point);
}

/// Adds an angular impulse about the vertical axis, in N m s.
void Episode::spin(Id id, double impulse) {
  const Body& body = body_of(id);
  const Vec2 half_size = actor(id).half_size.xy();
  const double inertia_of_box = world().mass(body.actor) * dot(half_size, half_size) / 3;
  if (impulse != 0) set_yaw_rate(id, world().frame().state(body.actor).yaw_rate + impulse / inertia_of_box);
}

void Episode::add_angular_impulse(Id id, Vec3 impulse) {
  constexpr double square_centimetres_per_square_metre = 10'000;
  spin(id, from_degrees(about_vertical(impulse)) / square_centimetres_per_square_metre);
}

void Episode::add_torque(Id id, Vec3 torque) { add_angular_impulse(id, torque * world().options().step); }

void Episode::set_simulate_physics(Id id, bool enabled) {
  if (actor(id).body() == nullptr) return;
  Body& body = body_of(id);
  body.has_physics = enabled;
  if (!body.is_set_aside) world().simulate_physics(body.actor, enabled);
}

void Episode::set_collisions(Id id, bool enabled) {
  if (actor(id).body() == nullptr) return;
  Body& body = body_of(id);
  body.collides = enabled || body.kind == ActorKind::walker;
  if (!body.is_set_aside) world().set_collisions(body.actor, body.collides);
}

void Episode::apply_control(Id walker, const WalkerControl& control) {
  Body& body = body_of(walker, ActorKind::walker);
  if (control.jump) throw Unsupported("roadtest has no WalkerControl.jump");
  const Vec2 velocity = control.direction.xy() * control.speed;
  require_speed(with_z(velocity, 0));
  body.walker_control = control;
  if (!body.is_set_aside)
    world().apply_control(body.actor, roadtest::WalkerControl{velocity, length(velocity)});
}

void Episode::set_walker_state(Id walker, const Mount& at, double speed) {
  require_valid(at);
  const Vec3 forward = with_z(direction(at.yaw), 0);
  require_speed(forward * speed);
  Body& body = body_of(walker, ActorKind::walker);
  body.walker_control = {forward, speed};
  const Vec3 centre = at.position + Vec3{0, 0, actor(walker).half_size.z};
  if (body.is_set_aside) move_body(living(walker), {.position = centre, .yaw = at.yaw});
  if (!body.is_set_aside) world().follow_script(body.actor, {centre, at.yaw}, forward * speed);
}

}  // namespace roadtest::carla
