// Spawning and destroying an episode's actors.

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "placement.hpp"
#include "roadtest/base/text.hpp"
#include "roadtest/carla/episode.hpp"
#include "roadtest/world/measured_size.hpp"

namespace roadtest::carla {
namespace {

constexpr std::size_t most_attachments = 20'000;
constexpr std::size_t deepest_attachment = 16;

double number_in(const Description& description, const char* attribute) {
  return parse_number(description.attributes.at(attribute)).value_or(0);
}

bool flag_in(const Description& description, const char* attribute) {
  return lower_case(trimmed(description.value_of(attribute))) == "true";
}

/// Of Unreal's meshes, only the sizes of the parked cars are known: each is that of a vehicle.
Blueprint mesh_blueprint(const Description& description) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 8> parked_cars{{
      {"/ParkedVehicles/Charger/", "vehicle.dodge.charger_2020"},
      {"/ParkedVehicles/FordCrown/", "vehicle.ford.crown"},
      {"/ParkedVehicles/Lincoln/", "vehicle.lincoln.mkz_2020"},
      {"/ParkedVehicles/MercedesCCC/", "vehicle.mercedes.coupe_2020"},
      {"/ParkedVehicles/Mini2021/", "vehicle.mini.cooper_s_2021"},
      {"/ParkedVehicles/NissanPatrol2021/", "vehicle.nissan.patrol_2021"},
      {"/ParkedVehicles/TeslaM3/", "vehicle.tesla.model3"},
      {"/ParkedVehicles/VolkswagenT2/", "vehicle.volkswagen.t2_2021"},
  }};
  constexpr double largest_scale = 100;
  const double scale = number_in(description, "scale");
  if (scale <= 0 || scale > largest_scale) throw InputError("a mesh's scale must be above 0 and at most 100");
  const std::string& path = description.attributes.at("mesh_path");
  for (const auto& [folder, vehicle] : parked_cars) {
    if (path.find(folder) != std::string::npos)
      return {description.id, ActorKind::prop, find_blueprint(vehicle).half_size * scale};
  }
  throw Unsupported(
      fmt::format("roadtest has no mesh \"{}\": of {} it has only the parked cars", path, mesh_prop));
}

Blueprint body_blueprint(const Description& description) {
  if (description.id == mesh_prop) return mesh_blueprint(description);
  Blueprint blueprint = find_blueprint(description.id);
  blueprint.half_size = measured_half_size(blueprint.id, CarlaSeries::v0_9).value_or(blueprint.half_size);
  return blueprint;
}

bool is_body(std::string_view id) {
  return id.starts_with("vehicle.") || id.starts_with("walker.") || id.starts_with("static.prop.");
}

/// Throws InputError unless an actor of this blueprint can have this parent, or none.
void require_fitting_parent(std::string_view id, const Actor* parent) {
  const auto require = [&](bool fits, std::string_view what) {
    if (!fits) throw InputError(fmt::format("{} must be attached to a {}", id, what));
  };
  if (id == collision_sensor) require(parent != nullptr && parent->body() != nullptr, "vehicle or walker");
  if (id == lane_invasion_sensor) require(parent != nullptr && parent->is(ActorKind::vehicle), "vehicle");
  if (id == walker_controller) require(parent != nullptr && parent->is(ActorKind::walker), "walker");
  if (parent != nullptr && (is_body(id) || id == friction_trigger))
    throw Unsupported(fmt::format("{} cannot be attached to another actor", id));
}

void make_friction_trigger(Actor& actor) {
  constexpr double metres_per_centimetre = 0.01;
  const Description& given = actor.description;
  const double friction = number_in(given, "friction");
  const Vec3 extent{number_in(given, "extent_x"), number_in(given, "extent_y"), number_in(given, "extent_z")};
  if (std::min({friction, extent.x, extent.y, extent.z}) < 0)
    throw InputError("a friction trigger's friction and extents must be 0 or more");
  actor.half_size = extent * metres_per_centimetre;
  actor.part = FrictionTrigger{friction};
}

}  // namespace

Id Episode::spawn(const Description& description, const Mount& at, Id parent, Attachment attachment) {
  require_valid(at);
  const Description whole = completed(description);
  require_fitting_parent(whole.id, parent != 0 ? &actor(parent) : nullptr);
  if (is_body(whole.id)) return spawn_body(description, whole, at);

  std::size_t depth = 0;
  for (const Actor* above = find(parent); above != nullptr; above = find(above->parent)) ++depth;
  if (depth > deepest_attachment)
    throw InputError(fmt::format("attachments can be at most {} deep", deepest_attachment));
  if (others_.size() > most_attachments + town().derived<SignPosts>().all.size())
    throw InputError(
        fmt::format("a world can have at most {} sensors, controllers and triggers", most_attachments));

  Actor spawned{.parent = parent, .description = whole, .mount = at, .attachment = attachment};
  if (whole.id == friction_trigger) {
    make_friction_trigger(spawned);
    ++friction_triggers_;
  } else if (std::ranges::count(sensor_blueprints(), whole.id, &SensorBlueprint::id) > 0) {
    attach_sensor(spawned, description);
  }
  return add(std::move(spawned)).id;
}

Id Episode::spawn_body(const Description& given, const Description& whole, const Mount& at) {
  adopt_bodies();
  if (bodies_.size() >= most_bodies)
    throw InputError(
        fmt::format("a world can spawn at most {} vehicles, walkers and props; reload it", most_bodies));
  if (flag_in(whole, "use_wheelchair")) throw Unsupported("roadtest has no wheelchair for " + whole.id);
  const Blueprint blueprint = body_blueprint(whole);
  const std::string name = fmt::format("spawned.{}", id_of(id_at<ActorId>(bodies_.size())));
  const bool aside =
      is_set_aside(town(), world().options().quirks, blueprint.kind, blueprint.half_size, at.position);
  if (const auto other = aside ? std::nullopt : world().overlapping_actor(blueprint, pose_of(at)))
    throw Refused(fmt::format(R"(there is no room for "{}": "{}" is in its place)", name,
                              world().frame().info(*other).name));
  const ActorId id = aside ? world().spawn_absent(name, blueprint, pose_of(at))
                           : manager_->spawn(name, blueprint, pose_of(at));
  const std::string& role = whole.attributes.at("role_name");
  if (given.attributes.contains("role_name")) world().set_role(id, role);
  if (given.attributes.contains("color"))
    world().report({id, PaintSet{parse_colour(whole.attributes.at("color"))}});

  adopt_bodies();
  Actor& spawned = bodies_.back();
  for (const auto& [attribute, value] : whole.attributes) {
    if (attribute != "color") spawned.description.attributes[attribute] = value;
  }
  spawned.mount = at;
  spawned.is_alive = true;
  Body& body = std::get<Body>(spawned.part);
  body.is_set_aside = aside;
  body.keeps_control = body.kind != ActorKind::vehicle || flag_in(whole, "sticky_control");
  return spawned.id;
}

bool Episode::destroy(Id id) {
  const Actor* found = find(id);
  if (found == nullptr || !found->is_alive || id == spectator() || found->sign() != nullptr) return false;
  for (Actor* sensor : sensors_on(id)) detach_sensor(*sensor);
  Actor& actor = living(id);
  if (Body* body = std::get_if<Body>(&actor.part)) {
    if (!std::exchange(body->is_set_aside, false)) manager_->destroy(body->actor);
    actor.is_alive = false;
    return true;
  }
  for (auto& [child_id, child] : others_) {
    if (child.parent != id) continue;
    child.mount = kinematics(child).transform;
    child.parent = 0;
  }
  if (std::holds_alternative<FrictionTrigger>(actor.part)) --friction_triggers_;
  others_.erase(id);
  return true;
}

}  // namespace roadtest::carla
