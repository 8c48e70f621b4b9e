#include "story/scene.hpp"

#include <cmath>

#include "equipment.hpp"
#include "roadtest/geometry/angle.hpp"
#include "script/paths.hpp"

namespace roadtest::story {
namespace {

TrackedPoint tracked_point_of(const Entity& entity) { return {entity.centre, entity.rear_axle_behind}; }

/// The lane of `near` as a path, if the pose is beside that lane and not far from it.
std::optional<OffsetPath> path_beside_pose(const Map& map, Waypoint near, const PathPose& pose) {
  constexpr double abreast = 0.05;
  constexpr double furthest = 50;
  PathCursor cursor(map, near, dot(direction(map.pose(near).yaw), pose.forward) < 0);
  const double offset = cursor.align_with(pose.position);
  if (std::abs(offset) > furthest || distance(cursor.pose(offset).position, pose.position) > abreast)
    return std::nullopt;
  return OffsetPath{cursor, offset};
}

/// A straight path that can also be taken in reverse.
PathCursor line_through(const PathPose& pose) {
  constexpr double reach = 1e6;
  return PathCursor::straight({pose.position - pose.forward * reach, pose.forward}, 2 * reach).after(reach);
}

}  // namespace

bool Scene::is_present(EntityId entity) const {
  const std::optional<ActorId>& id = record(entity).actor;
  return id && frame().state(*id).present;
}

ActorId Scene::actor(EntityId entity) const {
  if (!is_present(entity)) throw InputError(storyboard_.entity(entity).name + " is not there");
  return *record(entity).actor;
}

Subject Scene::subject(EntityId entity) const {
  const ActorId id = actor(entity);
  const ScriptedMotion* script = actors_.script(id);
  const ActorState& state = frame().state(id);
  const PathPose origin =
      script != nullptr ? script->origin() : PathPose{state.pose.position.xy(), state.forward};
  return {
      .pose = {origin.position - rotated(storyboard_.entity(entity).centre, origin.forward), origin.forward},
      .box = {with_z(origin.position, 0), origin.forward, frame().info(id).half_size},
      .speed = speed(entity),
      .velocity = script != nullptr ? script->velocity() : state.velocity,
      .source = entity};
}

double Scene::speed(EntityId entity) const {
  const ActorId id = actor(entity);
  if (const ScriptedMotion* script = actors_.script(id)) return script->speed().speed;
  const ActorState& state = frame().state(id);
  return dot(state.velocity.xy(), state.forward) < 0 ? -state.speed() : state.speed();
}

double Scene::speed(const SpeedTarget& target) const {
  return target.value + (target.entity ? target.factor * speed(*target.entity) : 0);
}

RoadPoint Scene::road_point(EntityId entity) const {
  const PathPose pose = subject(entity).pose;
  const ScriptedMotion* script = actors_.script(actor(entity));
  if (script != nullptr && script->path().is_on_lanes()) {
    RoadPoint point = road_point_at(map(), *script->path().waypoint(), pose);
    if (record(entity).is_changing_lane)
      point.lane = lane_nearest(map(), road_of(map(), point.lane), point.s(), point.t);
    return point;
  }
  const LanePosition& last = actors_.world().lane_position(actor(entity));
  return road_point_at(map(), map().follow(last, with_z(pose.position, last.centre.z), pose.forward).waypoint,
                       pose);
}

double Scene::scripted_speed(EntityId entity) const {
  return is_driven(entity) ? record(entity).scripted_speed : speed(entity);
}

double Scene::lane_offset(EntityId entity) const {
  const RoadPoint here = road_point(entity);
  return (centre_t(map(), here.lane) - here.t) * (here.with_s ? 1 : -1);
}

LanePlan Scene::plan(EntityId entity) const {
  const ScriptedMotion* script = is_present(entity) ? actors_.script(actor(entity)) : nullptr;
  if (script != nullptr && script->path().is_on_lanes()) return script->path().plan();
  return record(entity).route ? record(entity).route->plan() : LanePlan{};
}

/// An entity keeps its lane, its offset and its angle to the lane. Away from the roads it goes straight
/// ahead.
ScriptedMotion Scene::carrying_on(EntityId entity, const Placement& place, double speed) const {
  const Waypoint near = road_point(place).lane;
  const bool goes_straight = storyboard_.entities_go_where_they_face;
  const std::optional<OffsetPath> lane =
      goes_straight ? path_along_lane(map(), near, place.pose) : path_beside_pose(map(), near, place.pose);
  const TrackedPoint point = tracked_point_of(storyboard_.entity(entity));
  if (!lane || (storyboard_.entity(entity).ignores_lanes && !record(entity).route))
    return {line_through(place.pose), 0, speed, 0, point};

  ScriptedMotion motion(lane->cursor, lane->offset, speed, 0, point);
  if (record(entity).route) motion.set_plan(record(entity).route->plan());
  const Vec2 along = motion.course().forward;
  motion.set_skew({dot(along, place.pose.forward), cross(along, place.pose.forward)});
  return motion;
}

ScriptedMotion* Scene::motion(EntityId entity) const {
  ScriptedMotion* script = actors_.script(actor(entity));
  if (script != nullptr && script->tracked_point() == tracked_point_of(storyboard_.entity(entity)))
    return script;
  if (is_driven(entity)) return nullptr;

  return actors_.set_script(actor(entity), carrying_on(entity, place_of(entity), speed(entity)));
}

ActorId Scene::spawn(EntityId entity, const Pose& pose) const {
  const Entity& spec = storyboard_.entity(entity);
  const ActorId id = actors_.spawn_entity(spec.name, spec.blueprint, pose);
  equip(actors_, id, spec.sensors, spec.colour);
  return id;
}

void Scene::put(EntityId entity, const Placement& place) const {
  EntityRecord& own = record(entity);
  const ScriptedMotion* old = is_present(entity) ? actors_.script(actor(entity)) : nullptr;
  const double target = old != nullptr ? old->speed().target : 0;
  const double rate = old != nullptr ? old->speed().rate : infinity;

  Placement on_lane = place;
  on_lane.lane = road_point(place).lane;
  ScriptedMotion motion = carrying_on(entity, on_lane, is_present(entity) ? speed(entity) : own.last_speed);
  if (old != nullptr) motion.set_speed(target, rate);
  const PathPose origin = motion.origin();
  const Pose pose{with_z(origin.position, map().pose(*on_lane.lane).position.z), angle_of(origin.forward)};
  if (!own.actor) own.actor = spawn(entity, pose);
  actors_.place(*own.actor, pose, motion.velocity());
  actors_.set_script(*own.actor, std::move(motion));
  own.is_deleted = false;
  own.last_velocity.reset();
  ++own.paths_taken;
}

void Scene::remove(EntityId entity) const {
  EntityRecord& own = record(entity);
  own.is_deleted = true;
  if (!is_present(entity)) return;
  own.last_place = place_of(entity);
  own.last_place->lane = road_point(entity).lane;
  own.last_speed = speed(entity);
  actors_.destroy(actor(entity));
}

Placement Scene::place_of(EntityId anchor) const {
  if (!is_present(anchor) && record(anchor).last_place) return *record(anchor).last_place;
  return {subject(anchor).pose, frame().state(actor(anchor)).pose.position.z};
}

RoadPoint Scene::road_point_of(EntityId anchor) const {
  return is_present(anchor) ? road_point(anchor) : road_point(place_of(anchor));
}

void Scene::resume_lane(EntityId entity) const {
  ScriptedMotion* script = actors_.script(actor(entity));
  if (script == nullptr) return;
  const SpeedProfile speed = script->speed();
  *script = carrying_on(entity, {.pose = subject(entity).pose, .lane = road_point(entity).lane}, speed.speed);
  script->set_speed(speed.target, speed.rate);
  ++record(entity).paths_taken;
}

}  // namespace roadtest::story
