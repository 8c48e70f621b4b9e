#include "recorder_packets.hpp"

#include <limits>
#include <ostream>

#include "roadtest/geometry/units.hpp"

namespace roadtest::carla::recording {
namespace {

constexpr std::uint16_t largest_count = std::numeric_limits<std::uint16_t>::max();

enum class Kind : std::uint8_t { other, vehicle, walker, light, sign, sensor };

Kind kind_of(const Actor& actor) {
  if (actor.is(ActorKind::vehicle)) return Kind::vehicle;
  if (actor.is(ActorKind::walker)) return Kind::walker;
  if (const Sign* sign = actor.sign()) return sign->is_light ? Kind::light : Kind::sign;
  return actor.description.id.starts_with("sensor.") ? Kind::sensor : Kind::other;
}

/// A text that is too long for its 16-bit length is cut.
void append_text(std::string& out, std::string_view text) {
  text = text.substr(0, largest_count);
  append_numbers(out, static_cast<std::uint16_t>(text.size()));
  out += text;
}

/// A recording's reader tells a spawned prop from scenery by its having a role.
AttributeTexts recorded_attributes(const Actor& actor) {
  AttributeTexts attributes = actor.description.attributes;
  if (actor.is(ActorKind::prop) && attributes["role_name"].empty()) attributes["role_name"] = "prop";
  return attributes;
}

void append_curve(std::string& out, const std::vector<Vec2>& curve) {
  append_numbers(out, static_cast<std::uint32_t>(curve.size()));
  for (const Vec2 point : curve) append_floats(out, point.x, point.y);
}

/// As in CARLA, a list of these kinds is written even when it is empty.
bool is_in_every_frame(PacketId packet) { return packet <= PacketId::vehicle_lamps; }

}  // namespace

std::string& RecordList::add(std::uint32_t id) {
  constexpr std::size_t full_packet = 16'000'000;
  if (count_ == largest_count || records_.size() > full_packet) close_packet();
  ++count_;
  append_numbers(records_, id);
  return records_;
}

void RecordList::close_packet() {
  append_numbers(packets_, packet_, static_cast<std::uint32_t>(sizeof count_ + records_.size()), count_);
  packets_ += records_;
  records_.clear();
  count_ = 0;
}

void RecordList::flush(std::ostream& out) {
  if (count_ > 0 || is_in_every_frame(packet_)) close_packet();
  out << packets_;
  packets_.clear();
}

void write_header(std::ostream& out, std::string_view map_name) {
  constexpr std::uint16_t format = 1;
  constexpr std::int64_t date = 0;
  std::string header;
  append_numbers(header, format);
  append_text(header, "CARLA_RECORDER");
  append_numbers(header, date);
  append_text(header, map_name);
  out << header;
}

void write_frame_start(std::ostream& out, std::uint64_t number, double duration, double time) {
  constexpr std::uint32_t size = sizeof number + sizeof duration + sizeof time;
  std::string packet;
  append_numbers(packet, PacketId::frame_start, size, number, duration, time);
  out << packet;
}

void write_frame_end(std::ostream& out) {
  std::string packet;
  append_numbers(packet, PacketId::frame_end, std::uint32_t{0});
  out << packet;
}

void append_vector(std::string& out, Vec3 vector) { append_floats(out, vector.x, vector.y, vector.z); }

void append_transform(std::string& out, const Mount& transform) {
  append_vector(out, transform.position * centimetres_per_metre);
  append_floats(out, to_degrees(transform.roll), to_degrees(transform.pitch), to_degrees(transform.yaw));
}

void append_box(std::string& out, Vec3 centre, Vec3 half_size) {
  append_vector(out, centre * centimetres_per_metre);
  append_vector(out, half_size * centimetres_per_metre);
}

void append_actor(std::string& out, const Actor& actor, const Mount& transform) {
  const Definition* definition = find_definition(actor.description.id);
  append_numbers(out, kind_of(actor));
  append_transform(out, transform);
  append_numbers(out, definition != nullptr ? definition->uid : 0U);
  append_text(out, actor.description.id);
  const AttributeTexts attributes = recorded_attributes(actor);
  append_numbers(out, static_cast<std::uint16_t>(attributes.size()));
  for (const auto& [id, value] : attributes) {
    const AttributeType type = actor.description.type_of(id);
    append_numbers(out, static_cast<std::uint8_t>(index_of(type) - 1));  // The recorder counts types from 0.
    append_text(out, id);
    append_text(out, value);
  }
}

void append_physics(std::string& out, const PhysicsControl& physics) {
  append_floats(out, physics.max_rpm, physics.moi, physics.damping_rate_full_throttle,
                physics.damping_rate_zero_throttle_clutch_engaged,
                physics.damping_rate_zero_throttle_clutch_disengaged);
  append_numbers(out, physics.use_gear_autobox);
  append_floats(out, physics.clutch_strength, physics.final_ratio, physics.mass, physics.drag_coefficient);
  append_vector(out, physics.center_of_mass);
  append_curve(out, physics.torque_curve);
  append_numbers(out, static_cast<std::uint32_t>(physics.forward_gears.size()));
  for (const GearPhysics& gear : physics.forward_gears)
    append_floats(out, gear.ratio, gear.down_ratio, gear.up_ratio);
  append_curve(out, physics.steering_curve);
  append_numbers(out, static_cast<std::uint32_t>(physics.wheels.size()));
  for (const WheelPhysics& wheel : physics.wheels) {
    append_floats(out, wheel.tire_friction, wheel.damping_rate, wheel.max_steer_angle, wheel.radius,
                  wheel.max_brake_torque, wheel.max_handbrake_torque, wheel.lat_stiff_max_load,
                  wheel.lat_stiff_value, wheel.long_stiff_value);
    append_vector(out, wheel.position);
  }
}

}  // namespace roadtest::carla::recording
