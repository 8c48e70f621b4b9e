// An episode's attachments, and the sensors among them.

#include <algorithm>
#include <limits>
#include <set>

#include <fmt/core.h>

#include "roadtest/carla/episode.hpp"

namespace roadtest::carla {
namespace {

std::optional<SensorSet::Key> key_of(const Actor& actor) {
  const auto* sensor = std::get_if<Sensor>(&actor.part);
  return sensor != nullptr ? sensor->key : std::nullopt;
}

Transform on_parent(const Actor& actor) {
  const bool is_rigid = actor.attachment == Attachment::rigid || actor.parent == 0;
  return transform_of(is_rigid ? actor.mount
                               : spring_arm_mount(actor.mount, actor.attachment == Attachment::spring_arm));
}

/// A Scene numbers its actors from 1. This adds `offset` to each id that a reading shows.
void shift_ids(Reading& reading, const SensorSpec& sensor, Id offset) {
  constexpr unsigned byte_bits = 8;
  const auto* camera = std::get_if<CameraOptions>(&sensor.options);
  if (camera != nullptr && camera->kind == CameraKind::instance) {
    for (Pixel& pixel : std::get<Image>(reading.data).pixels) {
      const Id id = pixel.g | Id{pixel.b} << byte_bits;
      if (id == 0) continue;
      pixel.g = static_cast<std::uint8_t>(id + offset);
      pixel.b = static_cast<std::uint8_t>((id + offset) >> byte_bits);
    }
  } else if (auto* cloud = std::get_if<PointCloud<SemanticLidarPoint>>(&reading.data)) {
    for (SemanticLidarPoint& point : cloud->points) point.id += point.id != 0 ? offset : 0;
  }
}

}  // namespace

/// The body that the actor moves with, directly or through other attachments. Null if there is none.
const Actor* Episode::carrier_of(const Actor& actor) const {
  const Actor* above = find(actor.parent);
  while (above != nullptr && above->body() == nullptr) above = find(above->parent);
  return above;
}

/// The actor's transform in its carrier's axes, or with no carrier in the world's.
Transform Episode::on_carrier(const Actor& actor) const {
  const Actor* parent = find(actor.parent);
  return parent != nullptr && parent->body() == nullptr ? on_carrier(*parent) * on_parent(actor)
                                                        : on_parent(actor);
}

/// Like `on_carrier`, but it keeps the very angles that a client gave, if it can.
Mount Episode::mount_on_carrier(const Actor& actor) const {
  const bool is_direct =
      actor.parent == 0 || (actor.attachment == Attachment::rigid && find(actor.parent)->body() != nullptr);
  return is_direct ? actor.mount : mount_of(on_carrier(actor));
}

/// The working sensors that are this actor, or are attached to it.
std::vector<Actor*> Episode::sensors_on(Id id) {
  std::vector<Actor*> found;
  for (auto& [other_id, other] : others_) {
    if (!key_of(other)) continue;
    const Actor* above = &other;
    while (above != nullptr && above->id != id) above = find(above->parent);
    if (above != nullptr) found.push_back(&other);
  }
  return found;
}

void Episode::attach_sensor(Actor& sensor, const Description& given) {
  const Actor* carrier = carrier_of(sensor);
  SensorSet::Parent parent;
  if (carrier != nullptr) parent = body_of(carrier->id).actor;
  SensorDescription description{given.id, {given.attributes.begin(), given.attributes.end()}};
  description.attributes.erase("ros_name");
  const double step = world().options().step;
  auto [spec, ignored] = parse_sensor(description, step);
  if (auto* gnss = std::get_if<GnssOptions>(&spec.options)) gnss->projection = projection_;
  spec.mount = mount_on_carrier(sensor);
  sensor.part = Sensor{sensors_.spawn(world(), {spec, manager_->scenario().seed, step}, parent)};
  for (const std::string& attribute : ignored)
    warnings_.push_back(fmt::format("the attribute {} of {} has no effect in roadtest", attribute, given.id));
}

/// True if the client may read the sensor, but not change it.
bool Episode::is_protected(SensorSet::Key key) const {
  const auto found = sensors_.sensors().find(key);
  return client_ == Client::agent && found != sensors_.sensors().end() && !found->second.is_own;
}

void Episode::move_sensor(const Actor& sensor) {
  const auto key = key_of(sensor);
  if (!key) return;
  if (is_protected(*key)) {
    throw InputError(
        fmt::format("an agent cannot move the sensor {}, which it did not spawn: change its `at` in "
                    "the scenario, or spawn another",
                    sensors_.sensors().at(*key).attached.spec.name));
  }
  sensors_.move(world(), *key, mount_on_carrier(sensor));
}

void Episode::detach_sensor(Actor& sensor) {
  if (const auto key = std::exchange(std::get<Sensor>(sensor.part).key, std::nullopt))
    is_protected(*key) ? sensors_.forget(*key) : sensors_.destroy(world(), *key);
}

/// Gives each sensor that someone else attached an actor, and takes it away when the sensor is detached.
void Episode::adopt_sensors() {
  std::map<SensorSet::Key, Id> known;
  for (const auto& [id, other] : others_) {
    if (const auto key = key_of(other)) known[*key] = id;
  }
  for (const auto& [key, id] : known) {
    if (!sensors_.sensors().contains(key)) destroy(id);
  }
  for (const auto& [key, sensor] : sensors_.sensors()) {
    if (sensor.is_own || !sensor.parent) continue;
    Actor& adopted = known.contains(key) ? living(known[key])
                                         : add({.parent = id_of(*sensor.parent), .part = Sensor{key}});
    const auto [blueprint, attributes] = describe_sensor(sensor.attached.spec);
    adopted.description = completed({blueprint, {attributes.begin(), attributes.end()}});
    adopted.mount = sensor.attached.spec.mount;
  }
}

std::vector<SensorSet::Key> Episode::keys_of(std::span<const Id> sensors) const {
  constexpr auto no_key = std::numeric_limits<SensorSet::Key>::max();
  std::vector<SensorSet::Key> keys;
  for (const Id id : sensors) keys.push_back(key_of(actor(id)).value_or(no_key));
  return keys;
}

std::vector<std::optional<Reading>> Episode::read(std::span<const Id> sensors) {
  const std::vector<SensorSet::Key> keys = keys_of(sensors);
  std::vector<std::optional<Reading>> readings = sensors_.read(keys);
  for (std::size_t i = 0; i < keys.size() && first_ids_.body != 1; ++i) {
    if (std::optional<Reading>& reading = readings[i])
      shift_ids(*reading, sensors_.sensors().at(keys[i]).attached.spec, first_ids_.body - 1);
  }
  return readings;
}

std::vector<CollisionEvent> Episode::collisions(const Actor& sensor) const {
  std::vector<CollisionEvent> found;
  const Actor* carrier = carrier_of(sensor);
  if (carrier == nullptr) return found;
  const Frame& frame = world().frame();
  const ActorId own = carrier->body()->actor;
  const ActorState& state = frame.state(own);
  for (const Event& event : frame.events) {
    const auto* collision = std::get_if<Collision>(&event.what);
    if (collision == nullptr || (event.actor != own && collision->other != own)) continue;
    const std::optional<ActorId> other = event.actor == own ? collision->other : event.actor;
    const Vec2 away =
        other ? normalized((state.pose.position - frame.state(*other).pose.position).xy()) : -state.forward;
    found.push_back({other ? id_of(*other) : 0, with_z(away * collision->impulse, 0)});
  }
  return found;
}

}  // namespace roadtest::carla
