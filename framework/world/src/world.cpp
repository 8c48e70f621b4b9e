#include "roadtest/world/world.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/core.h>

#include "roadtest/geometry/angle.hpp"
#include "roadtest/map/lane_use.hpp"
#include "world_internal.hpp"

namespace roadtest {
namespace {

constexpr double longest_step = 1;
constexpr double neighbour_cell = 24;
constexpr double walker_mass = 75;
constexpr Control parking{.brake = 1, .hand_brake = true};

WorldOptions checked(const WorldOptions& options) {
  if (!(options.step > 0 && options.step <= longest_step))
    throw InputError(
        fmt::format("the step must be above 0 and at most {} s, but is {} s", longest_step, options.step));
  if (!(options.friction > 0 && std::isfinite(options.friction)))
    throw InputError(fmt::format("the friction must be above 0, but is {}", options.friction));
  return options;
}

std::string_view kind_word(ActorKind kind) {
  return kind == ActorKind::vehicle ? "vehicle" : kind == ActorKind::walker ? "walker" : "prop";
}

bool is_finite(const Pose& pose) { return is_finite(pose.position) && std::isfinite(pose.yaw + pose.pitch); }

LanePosition ground_at(const Map& map, ActorKind kind, const Pose& pose) {
  if (!is_finite(pose)) throw InputError("an actor's place must be finite");
  auto nearest = map.nearest(pose.position, lanes_for(kind));
  if (!nearest) throw InputError(fmt::format("{} has no lane for a {}", map.name(), kind_word(kind)));
  nearest = facing(map, *nearest, direction(pose.yaw));

  // At the very end of a lane, prefer the start of its successor, which the actor is about to drive on.
  constexpr double tolerance = 0.001;
  const Lane& lane = map.lane(nearest->waypoint.lane);
  if (lane.successors.size() != 1 || lane.length() - lane.progress(nearest->waypoint.s) > tolerance)
    return *nearest;
  const Waypoint entry{lane.successors.front(), map.lane(lane.successors.front()).entry_s()};
  const LanePosition next = map.position(entry);
  const bool is_there = lanes_for(kind).contains(map.lane(entry.lane).type) &&
                        distance(next.centre.xy(), pose.position.xy()) < tolerance;
  return is_there ? next : *nearest;
}

std::shared_ptr<const VehicleModel> carla_model_of(const Blueprint& vehicle) {
  if (vehicle.carla_model) return vehicle.carla_model;
  if (vehicle.model) return vehicle.model;
  return std::make_shared<const VehicleModel>(physics_for_size(vehicle.half_size));
}

std::shared_ptr<const VehicleModel> model_of(const Blueprint& blueprint, const WorldOptions& options) {
  if (blueprint.kind != ActorKind::vehicle) return nullptr;
  if (options.quirks.carla_physics) return carla_model_of(blueprint);
  std::shared_ptr<const VehicleModel> model =
      blueprint.model ? blueprint.model : overridden(blueprint, {}).model;
  if (model->constants().friction == options.friction) return model;
  return std::make_shared<const VehicleModel>(model->with_friction(options.friction));
}

void require_size(const std::string& name, Vec3 half_size) {
  if (!is_finite(half_size) || std::min({half_size.x, half_size.y, half_size.z}) <= 0)
    throw InputError(fmt::format("the length, width and height of \"{}\" must each be above 0", name));
}

template <class T>
std::shared_ptr<const T> non_owning(const T& object) {
  return {std::shared_ptr<const T>(), &object};
}

}  // namespace

World::World(const Map& map, const WorldOptions& options)
    : World(map, options, std::make_shared<const StaticGeometry>(map), LightPlan(map)) {}

World::World(const TownView& town, const WorldOptions& options)
    : World(town.map(), options, non_owning(town.derived<StaticGeometry>()), town.derived<LightPlan>()) {}

World::World(const Map& map, const WorldOptions& options,
             std::shared_ptr<const StaticGeometry> static_geometry, const LightPlan& light_plan)
    : map_(&map),
      options_(checked(options)),
      static_geometry_(std::move(static_geometry)),
      lights_(light_plan.lights),
      cycles_(light_plan.cycles),
      neighbours_(neighbour_cell) {
  frame_.lights.assign(lights_.size(), LightState::off);
  update_lights();
}

World::World(const World& other) = default;
World::World(World&& other) noexcept = default;
World& World::operator=(const World& other) = default;
World& World::operator=(World&& other) noexcept = default;
World::~World() = default;

void World::tick() {
  start_frame();
  if (!lights_frozen_) ++light_clock_;
  update_lights();
  step_vehicle_models();
  move_bodies();
  follow_ground();
  index_neighbours();
  resolve_collisions();
  update_signals();
  sense_lane_invasions();
}

void World::start_frame() {
  ++frame_.tick;
  frame_.time = step_since_time_ + static_cast<double>(frame_.tick - step_since_tick_) * options_.step;
  frame_.events.clear();
  publish();
}

void World::report(Event event) {
  // A new actor is in the present Frame at once, so its agent must find its paint and its sensors there too.
  // A change of the weather starts from the last one, also within a tick.
  if (std::holds_alternative<PaintSet>(event.what) || std::holds_alternative<SensorAttached>(event.what) ||
      std::holds_alternative<Weather>(event.what))
    appearance_.apply(event);
  reported_.push_back(std::move(event));
}

void World::publish() {
  for (Event& event : reported_) {
    appearance_.apply(event);
    frame_.events.push_back(std::move(event));
  }
  reported_.clear();
}

ActorId World::spawn(std::string name, const Blueprint& blueprint, const Pose& pose, double speed) {
  require_size(name, blueprint.half_size);
  if (!std::isfinite(speed)) throw InputError(fmt::format("the speed of \"{}\" must be finite", name));
  if (blueprint.kind == ActorKind::prop && speed != 0)
    throw InputError(fmt::format("\"{}\" is a prop, which cannot have a speed", name));
  if (const auto other = overlapping_actor(blueprint, pose))
    throw InputError(
        fmt::format(R"(there is no room for "{}": "{}" is in its place)", name, frame_.info(*other).name));
  return add_on_ground(std::move(name), blueprint, pose, speed);
}

ActorId World::spawn_intangible(std::string name, const Blueprint& blueprint, const Pose& pose) {
  require_size(name, blueprint.half_size);
  const ActorId actor = add_on_ground(std::move(name), blueprint, pose, 0);
  Body& body = bodies_[index_of(actor)];
  body.motion = Body::Motion::parked;
  body.scripted = body.intangible_if_scripted = true;
  return actor;
}

ActorId World::spawn_absent(std::string name, const Blueprint& blueprint, const Pose& pose) {
  require_size(name, blueprint.half_size);
  const ActorId actor = add_on_ground(std::move(name), blueprint, pose, 0);
  destroy(actor);
  return actor;
}

bool World::is_intangible(ActorId actor) const { return bodies_[index_of(actor)].is_intangible(); }

ActorId World::add_on_ground(std::string name, const Blueprint& blueprint, const Pose& pose, double speed) {
  const Vec3 half_size = blueprint.half_size;
  // The origin of a vehicle or a prop is on the ground, and that of a walker is at its centre.
  const Vec3 box_centre{0, 0, blueprint.kind == ActorKind::walker ? 0 : half_size.z};
  const Vec2 forward = direction(pose.yaw);
  const ActorId actor = add(
      {.name = std::move(name),
       .blueprint = blueprint.id,
       .kind = blueprint.kind,
       .half_size = half_size,
       .box_centre = box_centre},
      {.pose = {.position = pose.position, .yaw = wrapped(pose.yaw)}, .velocity = with_z(forward * speed, 0)},
      model_of(blueprint, options_));
  snap_to_ground(actor);
  if (blueprint.kind == ActorKind::walker) apply_control(actor, WalkerControl{forward, speed});
  if (blueprint.kind == ActorKind::vehicle) park(actor, speed);
  // With CARLA's physics a prop starts static, as on a CARLA server.
  if (blueprint.kind == ActorKind::prop && !options_.quirks.carla_physics) loosen(actor);
  return actor;
}

void World::respawn(ActorId vehicle, const Pose& pose) {
  const std::size_t index = index_of(vehicle);
  if (index >= bodies_.size() || bodies_[index].kind != ActorKind::vehicle || frame_.actors[index].present)
    throw InputError(fmt::format("actor {} is not a destroyed vehicle", index));
  place(vehicle, pose, {});
}

void World::place(ActorId actor, const Pose& pose, Vec3 velocity) {
  if (!is_finite(velocity)) throw InputError("a velocity must be finite");
  Body& body = bodies_.at(index_of(actor));
  ActorState& state = frame_.actors[index_of(actor)];
  lane_caches_[index_of(actor)] = {ground_at(*map_, body.kind, pose)};
  const bool comes_back = !state.present;
  if (comes_back) bring_back(actor);
  state.pose = {.position = pose.position, .yaw = wrapped(pose.yaw)};
  state.forward = direction(pose.yaw);
  state.velocity = velocity;
  body.placement.reset();
  body.velocity_after_impact.reset();
  body.reset_margins();
  broad_phase_stale_ = true;
  index_neighbours();
  snap_to_ground(actor);
  if (body.kind != ActorKind::vehicle) return;

  const Body::Motion motion = body.motion;
  park(actor, dot(velocity.xy(), state.forward));
  if (!comes_back) body.motion = motion;
  const auto has_moved = [&](const InvasionSensor& sensor) { return sensor.vehicle == actor; };
  if (std::erase_if(invasion_sensors_, has_moved) > 0) watch_lane_invasions(actor);
}

void World::bring_back(ActorId actor) {
  Body& body = bodies_[index_of(actor)];
  const bool is_static = body.kind == ActorKind::prop && !body.intangible_if_scripted;
  body = {.kind = body.kind,
          .motion = is_static ? Body::Motion::fixed : Body::Motion::parked,
          .intangible_if_scripted = body.intangible_if_scripted,
          .radius = body.radius,
          .origin_height = body.origin_height,
          .mass = body.mass,
          .model = body.model};
  drives_[index_of(actor)] = {.model = body.model.get(), .control = parking};
  frame_.actors[index_of(actor)] = {.present = true};
}

/// Readies a vehicle that has just appeared, and has no control yet.
void World::park(ActorId vehicle, double speed) {
  Body& body = bodies_[index_of(vehicle)];
  Drive& drive = drives_[index_of(vehicle)];
  ActorState& state = frame_.actors[index_of(vehicle)];
  body.motion = Body::Motion::parked;
  drive.state = drive.model->cruising(speed);
  state.gear = drive.state.gear;
  tilt_with_road(state.velocity, drive, body.cos_pitch, options_.quirks);
  if (!options_.quirks.limits_from_signs) {
    const PostedLimits behind = limits_posted_behind(*map_, lane_position(vehicle), state);
    body.posted_limits = {behind.sign, behind.zones, body.posted_limits.if_unknown};
  }
  update_triggers(vehicle);
}

ActorId World::add_kinematic(ActorInfo info, const ActorState& state) {
  if (!is_finite(info.half_size + info.box_centre))
    throw InputError(fmt::format("the box of \"{}\" must be finite", info.name));
  auto model =
      info.kind == ActorKind::vehicle ? model_of(find_blueprint("vehicle.lincoln.mkz"), options_) : nullptr;
  return add(std::move(info), state, std::move(model));
}

ActorId World::add(ActorInfo info, const ActorState& state, std::shared_ptr<const VehicleModel> model) {
  lane_caches_.push_back({ground_at(*map_, info.kind, state.pose)});
  drives_.push_back({.model = model.get(), .control = parking});
  bodies_.push_back({.kind = info.kind,
                     .radius = length(info.half_size.xy()) + length(info.box_centre.xy()),
                     .origin_height = info.half_size.z - info.box_centre.z,
                     .mass = model ? model->physics().mass : walker_mass,
                     .model = std::move(model)});
  largest_radius_ = std::max(largest_radius_, bodies_.back().radius);
  broad_phase_stale_ = true;

  // Reserve what a tick usually needs, so that the first collision does not allocate.
  constexpr std::size_t events_per_actor = 4;
  constexpr std::size_t pairs_per_actor = 16;
  driven_.reserve(bodies_.capacity());
  moved_.reserve(bodies_.capacity());
  broad_phase_pairs_.reserve(pairs_per_actor * bodies_.capacity());
  contacts_.reserve(bodies_.capacity());
  recent_contacts_.reserve(bodies_.capacity());
  frame_.events.reserve(events_per_actor * bodies_.capacity());

  frame_.actor_info.push_back(std::move(info));
  ActorState& added = frame_.actors.emplace_back(state);
  added.forward = direction(state.pose.yaw);
  added.present = true;
  index_neighbours();
  return id_at<ActorId>(bodies_.size() - 1);
}

std::optional<ActorId> World::overlapping_actor(const Blueprint& blueprint, const Pose& pose) const {
  const double ground = ground_at(*map_, blueprint.kind, pose).centre.z;
  const Box box{.centre = with_z(pose.position.xy(), ground + blueprint.half_size.z),
                .forward = direction(pose.yaw),
                .half_size = blueprint.half_size};
  std::optional<ActorId> first;
  const double reach = length(box.half_size.xy()) + largest_radius_;
  neighbours_.for_each_within(box.centre.xy(), reach, [&](std::uint32_t item) {
    const auto other = id_at<ActorId>(item);
    const bool both_props = blueprint.kind == ActorKind::prop && bodies_[item].kind == ActorKind::prop;
    if (!both_props && (!first || other < *first) && touch(box, frame_.body(other))) first = other;
  });
  return first;
}

void World::set_role(ActorId actor, std::string role) {
  frame_.actor_info.at(index_of(actor)).role = std::move(role);
}

void World::destroy(ActorId actor) {
  Body& body = checked_body(actor);
  body.motion = Body::Motion::fixed;
  body.placement.reset();
  body.overlap.reset();
  frame_.actors[index_of(actor)].present = false;
  broad_phase_stale_ = true;
  std::erase_if(invasion_sensors_, [&](const InvasionSensor& sensor) { return sensor.vehicle == actor; });
  index_neighbours();
}

void World::set_step(double step) {
  const double old_step = options_.step;
  if (step == old_step) return;
  options_ = checked({step, options_.friction, options_.quirks});
  step_since_tick_ = frame_.tick;
  step_since_time_ = frame_.time;
  retime_lights(old_step);
}

void World::set_friction(double friction) {
  options_ = checked({options_.step, friction, options_.quirks});
  if (options_.quirks.carla_physics) return;
  for (std::size_t i = 0; i < bodies_.size(); ++i) {
    std::shared_ptr<const VehicleModel>& model = bodies_[i].model;
    if (!model || model->constants().friction == friction) continue;
    model = std::make_shared<const VehicleModel>(model->with_friction(friction));
    drives_[i].model = model.get();
  }
}

void World::index_neighbours() {
  origins_.clear();
  for (std::uint32_t i = 0; const ActorState& state : frame_.actors) {
    if (state.present) origins_.push_back({state.pose.position.xy(), i});
    ++i;
  }
  neighbours_.assign(origins_);
}

World::Body& World::checked_body(ActorId actor, std::optional<ActorKind> kind) {
  if (index_of(actor) >= bodies_.size())
    throw InputError(fmt::format("there is no actor {}", index_of(actor)));
  Body& body = bodies_[index_of(actor)];
  if (!frame_.state(actor).present)
    throw InputError(fmt::format("\"{}\" has been destroyed", frame_.info(actor).name));
  if (kind && body.kind != *kind) {
    throw InputError(fmt::format("\"{}\" is a {}, not a {}", frame_.info(actor).name, kind_word(body.kind),
                                 kind_word(*kind)));
  }
  return body;
}

/// The body of an actor that is given an order, which ends its script.
World::Body& World::take_over(ActorId actor, std::optional<ActorKind> kind) {
  Body& body = checked_body(actor, kind);
  body.scripted = false;
  return body;
}

}  // namespace roadtest
