// The part of the ActorManager that starts, runs and ends the actions of scripted actors.

#include <cmath>
#include <utility>

#include <fmt/core.h>

#include "roadtest/geometry/angle.hpp"
#include "roadtest/runner/actor_manager.hpp"
#include "script/paths.hpp"

namespace roadtest {
namespace {

PathPose path_pose_of(const ActorState& state) { return {state.pose.position.xy(), state.forward}; }

/// The lane that a vehicle is on: its driving lane if it is within that, and else any roadway lane under it.
Waypoint lane_carrying(const World& world, ActorId vehicle) {
  const LanePosition& driving = world.lane_position(vehicle);
  if (std::abs(driving.offset) <= driving.width / 2) return driving.waypoint;
  return world.map()
      .lane_under(world.frame().state(vehicle).pose.position, roadway_lanes)
      .value_or(driving)
      .waypoint;
}

/// Where an actor goes if it just carries on: along its lane if it is a vehicle that points that way, and
/// else straight ahead.
OffsetPath path_ahead(const World& world, ActorId actor, const PathPose& pose, std::optional<Waypoint> lane) {
  if (world.frame().info(actor).kind == ActorKind::vehicle) {
    if (auto path = path_along_lane(world.map(), lane ? *lane : lane_carrying(world, actor), pose))
      return *std::move(path);
  }
  return {PathCursor::straight(pose)};
}

/// The path of the lane on `side` of a vehicle that is at `offset` from the lane of `path`.
OffsetPath path_beside(const Map& map, const PathCursor& path, double offset, Side side) {
  const PathPose pose = path.pose(offset);
  const auto step_aside = [&](const OffsetPath& from, Side toward) -> std::optional<OffsetPath> {
    const auto next = next_lane(map, *from.cursor.waypoint(), from.cursor.is_against_lane(), toward);
    if (!next) return std::nullopt;
    PathCursor cursor(map, *next, dot(direction(map.pose(*next).yaw), pose.forward) < 0);
    const double aside = cursor.align_with(pose.position);
    return OffsetPath{cursor, aside};
  };
  OffsetPath own{path, offset};
  const Side outward = offset < 0 ? Side::left : Side::right;
  while (own.offset * (offset < 0 ? -2 : 2) > map.width(*own.cursor.waypoint())) {
    const std::optional<OffsetPath> next = step_aside(own, outward);
    if (!next) break;
    own = *next;
  }
  const std::optional<OffsetPath> target = step_aside(own, side);
  if (target && roadway_lanes.contains(map.lane(target->cursor.waypoint()->lane).type)) return *target;
  const Lane& lane = map.lane(own.cursor.waypoint()->lane);
  throw InputError(fmt::format("there is no lane for vehicles to the {} of lane {} of road {}",
                               side == Side::left ? "left" : "right", lane.number, map.road(lane.road).id));
}

}  // namespace

/// False while anything else has the actor: an agent, the crowd, a SetControl, or a walk under the physics.
bool ActorManager::can_script(const ActorController& controller) const {
  return !has_agent(controller) && !controller.outside && !crowd_.contains(controller.id) &&
         !controller.overridden_until && (controller.script || !controller.walk_target);
}

/// The actor's script. If it has none, one starts that carries on as the actor is moving.
ScriptedMotion& ActorManager::script_of(ActorController& controller, std::optional<Waypoint> lane) {
  yield_if_taken_over(controller);
  if (controller.script) return *controller.script;
  const ActorInfo& info = world_.frame().info(controller.id);
  const ActorState& state = world_.frame().state(controller.id);
  if (info.kind == ActorKind::prop) throw InputError(info.name + " is a prop, which cannot move");
  if (info.kind == ActorKind::walker) {
    world_.apply_control(controller.id, WalkerControl{.direction = state.forward});
  } else {
    world_.hold_speed(controller.id, std::nullopt);
  }
  world_.start_script(controller.id);
  controller.ramp.reset();
  auto [cursor, offset] = path_ahead(world_, controller.id, path_pose_of(state), lane);
  const double speed = dot(state.velocity.xy(), state.forward) > 0 ? state.speed() : 0;
  return controller.script.emplace(std::move(cursor), offset, speed, info.half_size.x);
}

/// The actor's script, for an action that takes both of its axes from whatever had them, except an agent.
ScriptedMotion& ActorManager::restart_script(ActorController& controller) {
  if (has_agent(controller))
    throw InputError(world_.frame().info(controller.id).name + " has an agent, so it cannot be scripted");
  crowd_.remove(controller.id);
  if (std::exchange(controller.overridden_until, std::nullopt))
    world_.apply_control(controller.id, Control{.brake = 1, .hand_brake = true});
  controller.walk_target.reset();
  end_meet(controller);
  // These actions steer an actor's origin, so an entity's script, which steers another point, cannot serve.
  if (controller.script && controller.script->tracked_point() != TrackedPoint{}) controller.script.reset();
  return script_of(controller);
}

void ActorManager::end_script(ActorController& controller) {
  controller.script.reset();
  end_meet(controller);
}

void ActorManager::end_script_at_contact(ActorId actor, std::optional<ActorId> other) {
  ActorController& controller = controller_of(actor);
  const std::optional<MeetAction>& meet = controller.meet;
  if (meet && other == meet->with()) {
    report_meet_decided(controller);
  } else if (meet && meet->distance_left() > 0) {
    const Frame& frame = world_.frame();
    const std::string reason =
        fmt::format("{} collided with {}, {:.2f} m short of the meeting", frame.info(actor).name,
                    other ? frame.info(*other).name : "a part of the map", meet->distance_left());
    world_.report({.what = ActionFailed{controller.meet_event, reason}});
    controller.meet_is_pending = false;
  }
  world_.is_intangible(actor) ? end_meet(controller) : end_script(controller);
}

/// A meeting that ends before its actor has set off has tested nothing, and so stays pending.
void ActorManager::end_meet(ActorController& controller) {
  if (controller.meet && controller.meet->has_set_off()) report_meet_decided(controller);
  controller.meet.reset();
}

void ActorManager::report_meet_decided(ActorController& controller) {
  if (std::exchange(controller.meet_is_pending, false))
    world_.report({controller.id, ActionPending{controller.meet_event, false}});
}

/// A program that steps the run may have given the actor an order of its own.
void ActorManager::yield_if_taken_over(ActorController& controller) {
  if (!controller.script || world_.is_scripted(controller.id)) return;
  end_script(controller);
  controller.walk_target.reset();
}

/// The speed of an action that gives none is the one that the actor has, or else a walking pace.
double ActorManager::pace_of(const ActorController& controller, std::optional<double> given) const {
  if (given) return *given;
  if (const double target = controller.script->speed().target; target > 0) return target;
  const ActorInfo& info = world_.frame().info(controller.id);
  if (info.kind == ActorKind::walker) return WalkerOptions{}.speed;
  throw InputError(info.name + " is at rest, so this action needs a speed");
}

// Starting actions.

void ActorManager::apply_one(const WalkTo& walk) {
  ActorController& walker = controller_named(walk.actor);
  const Vec3 goal = find(walk.to, walker.id).pose.position;
  const ActorState& state = world_.frame().state(walker.id);
  const Vec2 way = goal.xy() - state.pose.position.xy();
  if (scenario_->quirks.carla_physics && !walk.acceleration) {
    crowd_.remove(walker.id);
    walker.ramp.reset();
    end_script(walker);
  } else {
    const Vec2 heading = way == Vec2{} ? state.forward : normalized(way);
    ScriptedMotion& motion = restart_script(walker);
    motion = {PathCursor::straight({state.pose.position.xy(), heading}), 0,
              std::max(0.0, dot(state.velocity.xy(), heading)), 0};
    motion.set_speed(walk.speed, walk.acceleration.value_or(infinity));
    motion.stop_after(length(way));
  }
  walker.walk_target = goal.xy();
  walker.walk_speed = walk.speed;
  world_.report({walker.id, GoalSet{goal}});
}

void ActorManager::apply_one(const FollowPath& follow) {
  constexpr double same_place = 0.05;
  constexpr double cos_45_degrees = 0.7071;
  ActorController& controller = controller_named(follow.actor);
  const ActorState& state = world_.frame().state(controller.id);
  const bool is_vehicle = world_.frame().info(controller.id).kind == ActorKind::vehicle;

  // A walker can set off in any direction.
  std::vector<PathKnot> knots{
      {state.pose.position.xy(), is_vehicle ? std::optional(state.forward) : std::nullopt}};
  Vec2 last_heading;
  for (const Place& place : follow.path) {
    const Pose pose = find(place, controller.id).pose;
    if (distance(pose.position.xy(), knots.back().position) < same_place) continue;
    last_heading = direction(pose.yaw);
    knots.push_back({pose.position.xy(), place.yaw ? std::optional(last_heading) : std::nullopt});
  }
  if (knots.size() < 2)
    throw InputError(fmt::format("the path has no place but the one where {} is", follow.actor));
  // A vehicle that reaches the last place roughly along its lane ends in line with that lane.
  if (is_vehicle && dot(smooth_path(knots).after(infinity).pose().forward, last_heading) > cos_45_degrees)
    knots.back().forward = last_heading;
  PathCursor path = smooth_path(knots);

  ScriptedMotion& motion = restart_script(controller);
  motion.set_speed(pace_of(controller, follow.speed), follow.acceleration);
  motion.set_path(std::move(path));
  drop_goal(controller);
}

void ActorManager::apply_one(const Meet& meet) {
  const ActorId with = controller_named(meet.with).id;
  ActorController& controller = controller_named(meet.actor);
  const Vec2 place = find(meet.at, controller.id).pose.position.xy();
  ScriptedMotion& motion = restart_script(controller);
  const double speed = pace_of(controller, meet.speed);
  const auto [cursor, offset] = path_ahead(world_, controller.id, motion.pose(), motion.path().waypoint());
  motion.set_path(path_toward(world_.map(), cursor, place), offset);
  const VehicleModel* steered = controller_of(with).script ? nullptr : world_.drive(with).model;
  const double rear_axle = steered != nullptr ? steered->physics().rear_axle_behind_origin : 0;
  controller.meet.emplace(
      MeetAction::Plan{controller.id, with, place, speed, meet.acceleration, meet.impact, rear_axle},
      expected_path(with, place));
  controller.meet_event = firing_event_;
  controller.meet_is_pending = true;
  world_.report({controller.id, ActionPending{firing_event_}});
  drop_goal(controller);
}

PathCursor ActorManager::expected_path(ActorId actor, Vec2 toward) {
  const ActorController& controller = controller_of(actor);
  if (controller.script) return controller.script->path();
  const PathPose pose = path_pose_of(world_.frame().state(actor));
  if (auto path = controller.route && has_agent(controller) ? path_of(*controller.route, pose) : std::nullopt)
    return *std::move(path);
  return path_toward(world_.map(), path_ahead(world_, actor, pose, std::nullopt).cursor, toward);
}

void ActorManager::change_scripted_lane(ActorController& controller, const ChangeLane& change) {
  if (controller.meet && !controller.meet->has_set_off())
    throw InputError(change.actor + " is waiting for its `meet`, which a lane change would spoil");
  ScriptedMotion& motion = restart_script(controller);
  const OffsetPath own = motion.path().is_on_lanes()
                             ? OffsetPath{motion.path(), motion.offset()}
                             : path_ahead(world_, controller.id, motion.pose(), std::nullopt);
  if (!own.cursor.is_on_lanes()) throw InputError(change.actor + " does not point along a lane");
  auto [cursor, offset] = path_beside(world_.map(), own.cursor, own.offset, change.side);
  motion.merge_onto(std::move(cursor), offset, change.profile);
  controller.lane_change_event = firing_event_;
}

// Running and ending actions.

void ActorManager::advance_script(ActorController& controller) {
  ScriptedMotion& motion = *controller.script;
  const ActorState& state = world_.frame().state(controller.id);
  // An entity's speed is that in plan view, and it may be moved sideways while at rest.
  const bool is_entity = world_.is_intangible(controller.id);
  const bool was_still = !is_entity && motion.is_at_rest() && state.velocity == Vec3{};
  if (!is_entity) motion.set_slope(world_.drive(controller.id).uphill);
  run_script_actions(controller);
  if (const auto overrun = motion.overrun()) pass_path_end(controller, *overrun);
  if (motion.has_arrived()) controller.walk_target.reset();
  if (was_still && motion.is_at_rest()) return;

  const PathPose pose = motion.origin();
  world_.follow_script(
      controller.id, {with_z(pose.position, state.pose.position.z), angle_of(pose.forward), state.pose.pitch},
      motion.velocity());
}

/// Advances the script by one step. An action that cannot be kept is reported, and the actor goes on without
/// it.
void ActorManager::run_script_actions(ActorController& controller) {
  ScriptedMotion& motion = *controller.script;
  const auto attempt = [&](const std::string& event, const auto& work) {
    try {
      work();
      return true;
    } catch (const InputError& error) {
      world_.report({.what = ActionFailed{event, error.diagnostic().message}});
      return false;
    }
  };
  if (const auto event = std::exchange(controller.lane_change_event, std::nullopt)) {
    if (!attempt(*event, [&] { motion.require_speed_to_merge(world_.frame().info(controller.id).name); }))
      motion.set_path(motion.path(), motion.offset());
  }
  if (controller.meet) {
    const std::optional<ScriptedMotion>& other = controller_of(controller.meet->with()).script;
    const auto others_offset = other ? std::optional(other->final_offset()) : std::nullopt;
    const bool is_kept = attempt(controller.meet_event, [&] {
      controller.meet->advance(world_.frame(), others_offset, world_.options().step, motion);
    });
    if (is_kept && controller.meet->is_decided(world_.frame())) report_meet_decided(controller);
    if (!is_kept || controller.meet->is_over()) controller.meet.reset();
    if (is_kept) return;
  }
  motion.advance(world_.options().step);
}

/// A walker stops at the end of its path, and a vehicle at a dead end. After a path of its own a vehicle goes
/// on.
void ActorManager::pass_path_end(ActorController& controller, double overrun) {
  ScriptedMotion& motion = *controller.script;
  if (motion.path().is_on_lanes())
    return world_.is_intangible(controller.id) ? pass_lane_end(motion, overrun) : motion.halt();
  const PathPose pose = motion.pose();
  if (world_.frame().info(controller.id).kind == ActorKind::walker) {
    motion.halt();
    return motion.set_path(PathCursor::straight(pose));
  }
  const Vec3 position = with_z(pose.position, world_.frame().state(controller.id).pose.position.z);
  const LanePosition lane = world_.map().follow(world_.lane_position(controller.id), position, pose.forward);
  const auto [cursor, offset] = path_ahead(world_, controller.id, pose, lane.waypoint);
  motion.set_path(cursor.after(overrun, offset), offset);
}

/// Hands tangible scripted actors to the physics at their first contact, and notes the agents' routes.
void ActorManager::observe_events() {
  for (const Event& event : world_.frame().events) {
    if (const auto* collision = std::get_if<Collision>(&event.what)) {
      end_script_at_contact(*event.actor, collision->other);
      if (collision->other) end_script_at_contact(*collision->other, event.actor);
    } else if (const auto* route = std::get_if<Route>(&event.what); route != nullptr) {
      controller_of(*event.actor).route = std::make_shared<const Route>(*route);
    }
  }
  world_.publish();  // This Frame may be the run's last.
}

}  // namespace roadtest
