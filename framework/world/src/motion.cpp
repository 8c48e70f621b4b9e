#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/core.h>

#include "prop_mass.hpp"
#include "roadtest/geometry/angle.hpp"
#include "world_internal.hpp"

namespace roadtest {
namespace {

constexpr double walker_acceleration = 1;  ///< In m/s².
constexpr double walker_deceleration = 2;

/// The velocity of a sliding body after `seconds`, and its displacement meanwhile.
std::pair<Vec2, Vec2> slide(Vec2 velocity, double deceleration, double seconds) {
  const double speed = length(velocity);
  if (speed <= deceleration * seconds) return {{}, velocity * (speed / deceleration / 2)};
  const Vec2 after = velocity * (1 - deceleration * seconds / speed);
  return {after, (velocity + after) * (seconds / 2)};
}

}  // namespace

void World::loosen(ActorId prop) {
  const ActorInfo& info = frame_.info(prop);
  const std::optional<double> mass = loose_prop_mass(info.blueprint, info.half_size);
  if (!mass) return;
  bodies_[index_of(prop)].mass = *mass;
  bodies_[index_of(prop)].motion = Body::Motion::parked;
}

void World::move_unless_pushed(ActorId actor, const Pose& pose, Vec3 velocity) {
  move(actor, pose, velocity);
  bodies_[index_of(actor)].motion = Body::Motion::guided;
}

void World::step_vehicle_models() {
  save_checkpoint();
  step_vehicle_models(options_.step);
}

void World::step_vehicle_models(double seconds) {
  for (std::size_t i = 0; i < bodies_.size(); ++i) {
    const Body& body = bodies_[i];
    if (body.kind != ActorKind::vehicle || body.is_fixed() || body.placement) continue;
    Drive& drive = drives_[i];
    if (body.motion == Body::Motion::parked && drive.state.speed == 0) {
      drive.travel = {};
    } else {
      driven_.push_back(&drive);
    }
  }
  step(driven_, seconds);
  driven_.clear();  // So that a copy of this world holds no pointer into the original.
}

void World::move_bodies() { move_bodies(options_.step); }

void World::move_bodies(double seconds) {
  moved_.clear();
  for (std::size_t i = 0; i < bodies_.size(); ++i) {
    const auto actor = id_at<ActorId>(i);
    Body& body = bodies_[i];
    ActorState& state = frame_.actors[i];
    body.moved = body.jumped = false;
    if (!state.present) continue;

    if (body.velocity_after_impact) state.velocity = *std::exchange(body.velocity_after_impact, std::nullopt);
    const Pose before = state.pose;
    body.start_position = before.position;
    body.start_forward = state.forward;
    if (body.placement) {
      apply_placement(actor, seconds);
    } else if (body.is_fixed()) {
      state.velocity = {};
      state.yaw_rate = body.skid = 0;
    } else if (body.kind == ActorKind::vehicle) {
      integrate_vehicle(actor, seconds);
    } else if (body.kind == ActorKind::walker) {
      integrate_walker(actor, seconds);
    } else {
      integrate_prop(actor, seconds);
    }
    if (state.pose == before) continue;

    const Vec3 moved = state.pose.position - before.position;
    if (!std::isfinite(moved.x + moved.y + moved.z + state.pose.yaw)) {
      throw InputError(fmt::format("at tick {}, the place of \"{}\" is no longer finite", frame_.tick,
                                   frame_.actor_info[i].name));
    }
    const double distance_bound = std::abs(moved.x) + std::abs(moved.y);
    body.trigger_margin -= distance_bound;
    body.object_margin -= distance_bound;
    body.pair_margin -= distance_bound;
    body.moved = true;
    moved_.push_back(actor);
  }
}

void World::integrate_vehicle(ActorId vehicle, double seconds) {
  const Drive& drive = drives_[index_of(vehicle)];
  const double cos_pitch = bodies_[index_of(vehicle)].cos_pitch;
  ActorState& state = frame_.actors[index_of(vehicle)];

  const Vec3 velocity_before = state.velocity;
  const Vec2 travel{drive.travel.displacement.x * cos_pitch, drive.travel.displacement.y};
  state.pose.position += with_z(rotated(travel, state.forward), 0);
  const Body::GivenYawRate& given = bodies_[index_of(vehicle)].given_yaw_rate;
  const bool is_turned = given.tick == frame_.tick;
  if (const double turn = is_turned ? given.value * seconds : drive.travel.turn; turn != 0) {
    state.pose.yaw = wrapped(state.pose.yaw + turn);
    state.forward = direction(state.pose.yaw);
  }
  const Vec2 velocity{drive.state.speed * cos_pitch, drive.model->sideways_speed(drive.state)};
  state.velocity = with_z(rotated(velocity, state.forward), drive.state.speed * drive.uphill);
  state.yaw_rate = is_turned ? given.value : drive.state.yaw_rate;
  state.control = drive.control;
  state.gear = drive.state.gear;
  if (bodies_[index_of(vehicle)].skid != 0)
    integrate_skid(vehicle, dot((velocity_before - state.velocity).xy(), state.forward) / seconds, seconds);
}

/// Adds a vehicle's sideways slide, which the grip that `braking` leaves over brings to an end.
void World::integrate_skid(ActorId vehicle, double braking, double seconds) {
  constexpr double least_share_of_grip = 0.3;
  Body& body = bodies_[index_of(vehicle)];
  ActorState& state = frame_.actors[index_of(vehicle)];
  const double grip = options_.friction * gravity;
  const double deceleration =
      std::max(std::sqrt(std::max(0.0, grip * grip - braking * braking)), least_share_of_grip * grip);
  const auto [velocity, travel] = slide({0, body.skid}, deceleration, seconds);
  body.skid = velocity.y;
  state.pose.position += with_z(rotated(travel, state.forward), 0);
  state.velocity += with_z(rotated(velocity, state.forward), 0);
}

void World::integrate_prop(ActorId prop, double seconds) {
  ActorState& state = frame_.actors[index_of(prop)];
  const auto [velocity, travel] =
      slide(state.velocity.xy(), prop_friction * options_.friction * gravity, seconds);
  state.pose.position += with_z(travel, 0);
  state.velocity = with_z(velocity, 0);
  state.yaw_rate = 0;
}

void World::integrate_walker(ActorId walker, double seconds) {
  const WalkerControl& control = bodies_[index_of(walker)].walker_control;
  ActorState& state = frame_.actors[index_of(walker)];

  const Vec2 before = state.velocity.xy();
  const Vec2 wanted = control.direction * control.speed;
  const Vec2 change = wanted - before;
  const double max_change = seconds * (dot(change, before) < 0 ? walker_deceleration : walker_acceleration);
  const Vec2 velocity = length(change) <= max_change ? wanted : before + normalized(change) * max_change;
  state.velocity = with_z(velocity, 0);
  state.pose.position += with_z((before + velocity) * (seconds / 2), 0);

  const double yaw = wanted == Vec2{} ? state.pose.yaw : angle_of(wanted);
  state.yaw_rate = wrapped(yaw - state.pose.yaw) / seconds;
  state.pose.yaw = yaw;
  state.forward = direction(yaw);
}

void World::apply_placement(ActorId actor, double seconds) {
  Body& body = bodies_[index_of(actor)];
  ActorState& state = frame_.actors[index_of(actor)];
  const auto& [pose, velocity] = *body.placement;

  body.jumped = body.placement->is_jump_from(state, seconds);
  body.skid = 0;
  state.yaw_rate = wrapped(pose.yaw - state.pose.yaw) / seconds;
  if (pose.yaw != state.pose.yaw) state.forward = direction(pose.yaw);
  state.pose = pose;
  state.velocity = velocity;
  if (body.kind == ActorKind::vehicle) {
    DriveState& drive = drives_[index_of(actor)].state;
    drive = body.model->cruising(dot(velocity.xy(), state.forward));
    state.gear = drive.gear;
  }
  body.placement.reset();
}

void World::follow_ground() {
  for (const ActorId actor : moved_) follow_ground(actor);
}

void World::follow_ground(ActorId actor) {
  const Body& body = bodies_[index_of(actor)];
  lane_caches_[index_of(actor)].stale = true;
  if (body.kind == ActorKind::vehicle) find_lane(actor);
  if (!body.is_fixed()) snap_to_ground(actor);
}

void World::find_lane(ActorId actor) const {
  const Body& body = bodies_[index_of(actor)];
  const ActorState& state = frame_.state(actor);
  auto& [on, stale] = lane_caches_[index_of(actor)];
  const Vec3 foot = state.pose.position - Vec3{0, 0, body.origin_height};
  on = map_->follow(on, foot, state.forward, lanes_for(body.kind));
  stale = false;
}

void World::choose_surface(ActorId actor, Waypoint near) {
  const ActorState& state = frame_.state(actor);
  const LanePosition start = map_->position(near);
  const Vec3 point = with_z(state.pose.position.xy(), start.centre.z);
  lane_caches_[index_of(actor)] = {map_->follow(start, point, state.forward, lanes_for(ActorKind::vehicle)),
                                   false};
}

void World::snap_to_ground(ActorId actor) {
  Body& body = bodies_[index_of(actor)];
  ActorState& state = frame_.actors[index_of(actor)];
  const LanePosition& on = lane_position(actor);
  state.pose.position.z = on.centre.z + body.origin_height;
  if (body.kind != ActorKind::vehicle) return;

  // Inside a tight bend a lane can shrink to almost no length, and so be all but vertical.
  constexpr double steepest = 1;
  const double climb = std::clamp(on.climb * dot(state.forward, on.forward), -steepest, steepest);
  const bool level = climb == 0;
  body.cos_pitch = level ? 1 : 1 / std::sqrt(1 + climb * climb);
  drives_[index_of(actor)].uphill = climb * body.cos_pitch;
  state.pose.pitch = level ? 0 : angle_of({1, -climb});
}

}  // namespace roadtest
