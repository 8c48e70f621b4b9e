#include "recorder_packets.hpp"

#include <algorithm>
#include <cmath>

#include "roadtest/geometry/angle.hpp"
#include "roadtest/geometry/units.hpp"

namespace roadtest::recorder {
namespace {

constexpr double centimetres_per_metre = 100;

/// Reads a record's fields, converting lengths and poses to roadtest's units.
class Fields {
 public:
  Fields(ByteCursor in, bool wide) : in_(in), wide_(wide) {}

  ByteCursor& bytes() { return in_; }
  std::uint32_t id() { return in_.read<std::uint32_t>(); }
  bool flag() { return in_.read<std::uint8_t>() != 0; }
  double number() { return checked<float>(); }
  double length() { return number() / centimetres_per_metre; }
  Vec2 point() { return {number(), number()}; }
  Vec3 vector() { return {component(), component(), component()}; }

  /// Reads a transform. CARLA stores roll, pitch and yaw in degrees, with pitch positive uphill.
  Pose pose() {
    const Vec3 position = vector() / centimetres_per_metre;
    const Vec3 angles = vector();
    return {
        .position = position, .yaw = wrapped(from_degrees(angles.z)), .pitch = from_degrees(0 - angles.y)};
  }

  /// Reads a bounding box, in metres. Returns nothing for the zero or non-finite box of an actor with no
  /// body.
  std::optional<Extent> extent() {
    const Extent box{any_vector() / centimetres_per_metre, any_vector() / centimetres_per_metre};
    constexpr double largest = 1000;
    const bool valid = roadtest::length(box.centre) < largest && roadtest::length(box.half_size) < largest &&
                       std::min({box.half_size.x, box.half_size.y, box.half_size.z}) > 0;
    return valid ? std::optional(box) : std::nullopt;
  }

  /// Reads a count, then calls `read` that often. Nothing is reserved, since the count may be corrupt.
  template <class Count, class Read>
  void repeat(const Read& read) {
    for (auto count = in_.read<Count>(); count > 0; --count) read();
  }

 private:
  template <class Real>
  double checked() {
    constexpr double largest = 1e10;
    const ByteCursor start = in_;
    const auto value = static_cast<double>(in_.read<Real>());
    if (!(std::abs(value) <= largest)) start.fail("a number is not finite, or beyond 1e10");
    return value;
  }

  double component() { return wide_ ? checked<double>() : checked<float>(); }
  double any_component() { return wide_ ? in_.read<double>() : in_.read<float>(); }
  Vec3 any_vector() { return {any_component(), any_component(), any_component()}; }

  ByteCursor in_;
  bool wide_;
};

RecordedActor read_actor(Fields& in, std::uint32_t id) {
  using Kind = RecordedActor::Kind;
  ByteCursor& bytes = in.bytes();
  const auto kind = static_cast<Kind>(bytes.read<std::uint8_t>());
  RecordedActor actor{.id = id, .kind = kind <= Kind::sensor ? kind : Kind::other, .pose = in.pose()};
  in.id();  // Skips the blueprint's numeric id.
  actor.blueprint = read_text(bytes);
  in.repeat<std::uint16_t>([&] {
    bytes.take(1);  // Skips the attribute's type.
    const std::string_view name = read_text(bytes);
    const std::string_view value = read_text(bytes);
    if (name == "role_name") actor.role = value;
  });
  return actor;
}

LightState read_light(Fields& in) {
  constexpr std::uint8_t unknown = 4;
  in.bytes().take(5);  // Skips the light's frozen flag and its elapsed time in this phase.
  const ByteCursor start = in.bytes();
  const auto state = in.bytes().read<std::uint8_t>();
  if (state > unknown) start.fail("a light has a state that CARLA does not know");
  return state == unknown ? LightState::off : static_cast<LightState>(state);
}

/// Reads a control and a gear. The recorder stores the raw command, so it is clamped here as the vehicle
/// would.
ControlRecord read_control(Fields& in) {
  ControlRecord record;
  record.control.steer = std::clamp(in.number(), -1.0, 1.0);
  record.control.throttle = std::clamp(in.number(), 0.0, 1.0);
  record.control.brake = std::clamp(in.number(), 0.0, 1.0);
  record.control.hand_brake = in.flag();
  record.gear = in.bytes().read<std::int32_t>();
  record.control.reverse = record.gear < 0;
  return record;
}

RecordedWheel read_wheel(Fields& in, bool with_stiffness) {
  RecordedWheel wheel{.friction = in.number(),
                      .damping = in.number(),
                      .max_steer = from_degrees(in.number()),
                      .radius = in.length(),
                      .brake_torque = in.number(),
                      .hand_brake_torque = in.number()};
  if (with_stiffness) {
    in.point();  // Skips the lateral stiffness and its load.
    wheel.longitudinal_stiffness = in.number();
  }
  wheel.position = in.vector() / centimetres_per_metre;
  return wheel;
}

RecordedPhysics read_physics(Fields& in, bool with_stiffness) {
  RecordedPhysics physics{.max_rpm = in.number(),
                          .engine_inertia = in.number(),
                          .damping_full_throttle = in.number(),
                          .damping_in_gear = in.number(),
                          .damping_in_neutral = in.number(),
                          .automatic = in.flag(),
                          .clutch_strength = in.number(),
                          .final_ratio = in.number(),
                          .mass = in.number(),
                          .drag_coefficient = in.number(),
                          .centre_of_mass = in.vector()};
  in.repeat<std::uint32_t>([&] { physics.torque_curve.push_back(in.point()); });
  in.repeat<std::uint32_t>([&] { physics.gears.push_back({in.number(), in.number(), in.number()}); });
  in.repeat<std::uint32_t>([&] { physics.steering_curve.push_back(in.point()); });
  in.repeat<std::uint32_t>([&] { physics.wheels.push_back(read_wheel(in, with_stiffness)); });
  return physics;
}

Records<RecordedPhysics> read_all_physics(const ByteCursor& payload, bool with_stiffness) {
  Records<RecordedPhysics> records;
  Fields in(payload, false);
  in.repeat<std::uint16_t>([&] {
    const std::uint32_t id = in.id();
    records.emplace_back(id, read_physics(in, with_stiffness));
  });
  in.bytes().require_end();
  return records;
}

/// Tries both layouts of a wheel record. The file has no flag for them, but only one fills the packet
/// exactly.
Records<RecordedPhysics> read_all_physics(const ByteCursor& payload) {
  try {
    return read_all_physics(payload, false);
  } catch (const InputError&) {
    return read_all_physics(payload, true);
  }
}

void read_record(PacketId packet, Fields& in, FrameRecords& frame) {
  if (packet == PacketId::collisions) in.id();  // Skips the collision's serial number.
  const std::uint32_t id = in.id();
  switch (packet) {
    case PacketId::added:
      frame.added.push_back(read_actor(in, id));
      break;
    case PacketId::removed:
      frame.removed.push_back(id);
      break;
    case PacketId::parents:
      frame.parents.emplace_back(id, in.id());
      break;
    case PacketId::collisions:
      frame.collisions.emplace_back(id, in.id());
      in.bytes().take(2);  // Skips each actor's is-hero flag.
      break;
    case PacketId::poses:
      frame.poses.emplace_back(id, in.pose());
      break;
    case PacketId::lights:
      frame.lights.emplace_back(id, read_light(in));
      break;
    case PacketId::controls:
      frame.controls.emplace_back(id, read_control(in));
      break;
    case PacketId::velocities:
      frame.velocities.emplace_back(id, Velocity{in.vector(), from_degrees(in.vector().z)});
      break;
    case PacketId::extents:
      if (const auto extent = in.extent()) frame.extents.emplace_back(id, *extent);
      break;
    case PacketId::timings:
      frame.timings.emplace_back(id, LightTiming{in.number(), in.number(), in.number()});
      break;
    default:
      break;
  }
}

}  // namespace

std::optional<std::size_t> record_size(PacketId id, bool wide) {
  switch (id) {
    case PacketId::removed:
      return 4;
    case PacketId::parents:
      return 8;
    case PacketId::collisions:
      return 14;
    case PacketId::lights:
      return 10;
    case PacketId::controls:
      return 21;
    case PacketId::timings:
      return 16;
    case PacketId::poses:
    case PacketId::velocities:
    case PacketId::extents:
      return wide ? 52 : 28;
    default:
      return std::nullopt;
  }
}

bool is_decoded(PacketId id, bool wide) {
  // CARLA 0.10's physics packets are skipped: they store wheels as a raw dump of the server's memory.
  return record_size(id, wide) || id == PacketId::added || (id == PacketId::physics && !wide);
}

void decode(PacketId id, ByteCursor payload, bool wide, FrameRecords& frame) {
  if (id == PacketId::physics) {
    frame.physics = read_all_physics(payload);
    return;
  }
  Fields in(payload, wide);
  in.repeat<std::uint16_t>([&] { read_record(id, in, frame); });
  in.bytes().require_end();
}

}  // namespace roadtest::recorder
