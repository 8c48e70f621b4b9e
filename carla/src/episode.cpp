// The episode's actors, and how they follow the run.

#include "roadtest/carla/episode.hpp"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "placement.hpp"
#include "roadtest/sensors/actor_look.hpp"
#include "stated_weather.hpp"

namespace roadtest::carla {
namespace {

Actor actor_for(const World& world, ActorId id, Id api_id) {
  const ActorInfo& info = world.frame().info(id);
  Description description{info.blueprint};
  if (const Definition* definition = find_definition(info.blueprint)) {
    for (const Attribute& one : definition->attributes)
      description.attributes[one.id] = one.recommended.front();
  }
  description.attributes["role_name"] = info.role.empty() ? info.name : info.role;
  if (info.kind == ActorKind::vehicle)
    description.attributes["color"] =
        to_string(world.appearance().of(id).paint.value_or(default_paint_of(info)));
  const bool is_static = info.kind == ActorKind::prop && world.options().quirks.carla_physics;
  return {.id = api_id,
          .description = std::move(description),
          .box_centre = info.box_centre,
          .half_size = info.half_size,
          .tags = tags_of(info),
          .part = Body{.actor = id,
                       .kind = info.kind,
                       .has_physics = !is_static,
                       .velocity = world.frame().state(id).velocity}};
}

}  // namespace

Actor scenery_actor(Tag tag) {
  constexpr std::array<const char*, tag_count> names{
      "unknown",    "road",         "sidewalk",    "building",   "wall",     "fence",
      "pole",       "trafficlight", "trafficsign", "vegetation", "terrain",  "sky",
      "pedestrian", "rider",        "car",         "truck",      "bus",      "train",
      "motorcycle", "bicycle",      "static",      "dynamic",    "unknown",  "water",
      "roadline",   "ground",       "bridge",      "railtrack",  "guardrail"};
  return {.description = {fmt::format("static.{}", names.at(index_of(tag)))}, .tags = {tag}};
}

Episode::Episode(ActorManager& actors, Client client, FirstIds first_ids)
    : manager_(&actors),
      client_(client),
      first_ids_(first_ids),
      sensors_(town()),
      observed_time_(world().frame().time),
      scenario_sets_weather_(sets_weather(actors.scenario())) {
  add({.description = {"spectator"}});
  add_signs();
  if (client == Client::agent) sensors_.discover(world());
  adopt();
}

Episode::Episode(const Episode& original, ActorManager& copied) : Episode(original) { manager_ = &copied; }

void Episode::observe() {
  const Frame& frame = world().frame();
  sensors_.observe(world());
  adopt();
  const double seconds = frame.time - std::exchange(observed_time_, frame.time);
  if (seconds == 0) return;
  for (Actor& actor : bodies_) {
    Body& body = std::get<Body>(actor.part);
    const ActorState& state = frame.state(body.actor);
    const Vec3 velocity = state.present ? state.velocity : Vec3{};
    const Vec3 before = std::exchange(body.velocity, velocity);
    body.acceleration = (velocity - before) / seconds;
    if (state.present) yield_if_taken_over(body);
  }
}

void Episode::adopt() {
  adopt_bodies();
  if (std::exchange(sensor_revision_, sensors_.revision()) != sensors_.revision()) adopt_sensors();
}

void Episode::adopt_bodies() {
  const Frame& frame = world().frame();
  while (bodies_.size() < frame.actors.size()) {
    const auto body = id_at<ActorId>(bodies_.size());
    bodies_.push_back(actor_for(world(), body, id_of(body)));
  }
  for (Actor& actor : bodies_) {
    Body& body = std::get<Body>(actor.part);
    const bool is_present = frame.state(body.actor).present;
    body.is_set_aside = body.is_set_aside && !is_present;
    actor.is_alive = is_present || body.is_set_aside;
  }
}

void Episode::set_step(double step) {
  const double old_step = world().options().step;
  world().set_step(step);
  try {
    sensors_.set_step(world(), step);
  } catch (const InputError&) {
    world().set_step(old_step);
    throw;
  }
}

FirstIds Episode::unused_ids() const {
  const Id body = id_of(id_at<ActorId>(bodies_.size()));
  return {body < first_bodiless_id - most_bodies ? body : 1, next_id_};
}

Actor& Episode::add(Actor other) {
  other.id = next_id_++;
  return others_.emplace(other.id, std::move(other)).first->second;
}

const Actor* Episode::find(Id id) const {
  if (id >= first_ids_.body && id - first_ids_.body < bodies_.size()) return &bodies_[id - first_ids_.body];
  const auto found = others_.find(id);
  return found != others_.end() ? &found->second : nullptr;
}

const Actor& Episode::actor(Id id) const {
  const Actor* found = find(id);
  if (found != nullptr && found->is_alive) return *found;
  const bool has_lived = found != nullptr || (id >= first_bodiless_id && id < next_id_);
  throw Refused(has_lived ? fmt::format("trying to operate on a destroyed actor, of id {}", id)
                          : fmt::format("there is no actor of id {}", id));
}

Kinematics Episode::kinematics(const Actor& actor) const {
  const Body* body = actor.body();
  if (body == nullptr) {
    if (actor.parent == 0) return {actor.mount};
    const Actor* carrier = carrier_of(actor);
    const Transform outer = carrier != nullptr ? transform_of(kinematics(*carrier).transform) : Transform{};
    return {mount_of(outer * on_carrier(actor))};
  }
  if (body->is_set_aside) return {actor.mount};
  const Frame& frame = world().frame();
  const ActorState& state = frame.state(body->actor);
  // A subtraction, since the negative of a level pitch would print as -0.
  Mount transform{.position = state.pose.position, .pitch = 0 - state.pose.pitch, .yaw = state.pose.yaw};
  // Scripts put a body above the road, and wait to see it there. On a CARLA server it then falls.
  if (body->placed_for_tick == frame.tick) transform.position.z = actor.mount.position.z;
  return {transform, state.velocity, body->acceleration, state.yaw_rate};
}

void Episode::set_transform(Id id, const Mount& to) {
  require_valid(to);
  Actor& moved = living(id);
  if (moved.body() != nullptr) return move_body(moved, to);
  if (moved.sign() != nullptr) throw Unsupported("roadtest cannot move a traffic light or a sign");
  const Mount before = std::exchange(moved.mount, to);
  try {
    for (const Actor* sensor : sensors_on(id)) move_sensor(*sensor);
  } catch (const InputError&) {
    moved.mount = before;
    throw;
  }
}

void Episode::set_location(Id id, Vec3 to) {
  const Actor& moved = actor(id);
  const bool is_moving = moved.body() != nullptr && moved.body()->placed_for_tick <= world().frame().tick;
  Mount transform = is_moving ? kinematics(moved).transform : moved.mount;
  transform.position = to;
  set_transform(id, transform);
}

bool Episode::set_weather(const Weather& wanted) {
  if (!are_finite(wanted)) throw InputError("a weather's values must be finite");
  AppearanceState resolved;  // It fills in the fields that `Default` leaves open.
  resolved.apply({.what = wanted});
  if (resolved.weather() == weather()) return true;
  if (client_ == Client::agent) {
    if (scenario_sets_weather_) return false;
    if (!scenario_replays_weather_) scenario_replays_weather_ = replays_weather(manager_->scenario());
    if (*scenario_replays_weather_) return false;
  }
  world().report({.what = resolved.weather()});
  return true;
}

bool Episode::has_missed_weather() const {
  return scenario_sets_weather_ && sensors_.observed_tick() >= 0 && !sensors_.has_given_rgb_image();
}

}  // namespace roadtest::carla
