#include "messages.hpp"

#include <array>
#include <bit>
#include <cmath>
#include <cstring>

#include "roadtest/base/overloaded.hpp"
#include "roadtest/geometry/units.hpp"

namespace roadtest::server {
namespace {

static_assert(std::endian::native == std::endian::little);

/// The client's index for each kind of message.
enum class MessageType : std::uint8_t {
  collision = 0,
  depth_image = 1,
  gnss = 4,
  imu = 5,
  obstacle = 7,
  radar = 9,
  semantic_lidar = 10,
  lidar = 11,
  rgb_image = 13,
  semantic_image = 14,
  instance_image = 15,
  state_of_0_9_15 = 16,
  state_of_0_9_16 = 17,
};

class MessageWriter {
 public:
  MessageWriter(MessageType type, const Stamp& stamp, std::size_t payload_size = 0) {
    constexpr std::size_t room_for_headers = 128;
    bytes_.reserve(room_for_headers + payload_size);
    put(std::uint32_t{}, static_cast<std::uint64_t>(type), stamp.frame, stamp.time);
    put_transform(stamp.transform);
  }

  std::size_t size() const { return bytes_.size(); }

  template <class... Plain>
  void put(const Plain&... values) {
    (put_bytes(std::as_bytes(std::span(&values, 1))), ...);
  }
  void put_bytes(std::span<const std::byte> bytes) {
    bytes_.append(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  }
  template <class... Reals>
  void put_floats(Reals... values) {
    put(std::array{static_cast<float>(values)...});
  }
  void put_vector(Vec3 vector) { put_floats(vector.x, vector.y, vector.z); }
  void put_transform(const Mount& mount) {
    const WireTransform transform = WireTransform::of(mount);
    put_vector(transform.location);
    put_vector(transform.rotation);
  }
  /// A C string in a field of 32 bytes.
  void put_sign_id(std::string_view id) {
    std::array<char, 32> field{};
    id.copy(field.data(), field.size() - 1);
    put(field);
  }
  template <class... Values>
  void put_msgpack(const Values&... values) {
    Encoder(bytes_).write(std::tie(values...));
  }
  void pad_to(std::size_t size) { bytes_.resize(size); }

  Message finish() {
    const auto length = static_cast<std::uint32_t>(bytes_.size() - sizeof(std::uint32_t));
    std::memcpy(bytes_.data(), &length, sizeof length);
    return std::make_shared<const std::string>(std::move(bytes_));
  }

 private:
  std::string bytes_;
};

constexpr std::size_t actor_record_size = 119;

void put_vehicle(MessageWriter& out, const carla::VehicleStatus& vehicle) {
  const carla::VehicleControl& control = vehicle.control;
  out.put_floats(control.throttle, control.steer, control.brake);
  out.put(control.hand_brake, control.reverse, control.manual_gear_shift, std::int32_t{control.gear});
  out.put_floats(to_kmh(vehicle.speed_limit));
  out.put(vehicle.light_state, vehicle.light != 0, vehicle.light);
}

void put_sign(MessageWriter& out, const carla::Episode& episode, const carla::Sign& sign) {
  out.put_sign_id(episode.town().map().signal(sign.post->signal).id);
  if (!sign.is_light) return;
  const auto [state, times, elapsed, is_frozen] = episode.status_of_light(sign);
  out.put_floats(times.green, times.yellow, times.red, elapsed);
  out.put(sign.pole_index, is_frozen, state);
}

/// CARLA's agents overlook a car or a light whose bearing comes out as exactly 0. That takes a forward vector
/// of length 1 in plan view, which a car on springs never has. This much pitch shortens it in single
/// precision.
constexpr double least_vehicle_pitch = from_degrees(0.05);

void put_actor(MessageWriter& out, const carla::Episode& episode, const carla::Actor& actor) {
  constexpr std::uint8_t active = 1;
  const std::size_t end = out.size() + actor_record_size;
  carla::Kinematics motion = episode.kinematics(actor);
  if (actor.is(ActorKind::vehicle) && std::abs(motion.transform.pitch) < least_vehicle_pitch)
    motion.transform.pitch = least_vehicle_pitch;
  out.put(actor.id, active);
  out.put_transform(motion.transform);
  out.put_vector(motion.velocity);
  out.put_vector({0, 0, to_degrees(motion.yaw_rate)});
  out.put_vector(motion.acceleration);
  if (actor.is(ActorKind::vehicle)) put_vehicle(out, episode.status_of_vehicle(actor));
  if (actor.is(ActorKind::walker)) {
    out.put_vector(actor.body()->walker_control.direction);
    out.put_floats(actor.body()->walker_control.speed);
  }
  if (actor.sign() != nullptr) put_sign(out, episode, *actor.sign());
  out.pad_to(end);
}

template <class... Values>
Message msgpack_message(MessageType type, const Stamp& stamp, const Values&... values) {
  MessageWriter out(type, stamp);
  out.put_msgpack(values...);
  return out.finish();
}

MessageType type_of(CameraKind kind) {
  constexpr std::array types{MessageType::rgb_image, MessageType::depth_image, MessageType::semantic_image,
                             MessageType::instance_image};
  return types.at(roadtest::index_of(kind));
}

}  // namespace

Binary stream_token(StreamId stream, std::uint16_t port) {
  struct Token {
    StreamId stream;
    std::uint16_t port;
    std::uint8_t protocol = 1;      ///< TCP.
    std::uint8_t address_kind = 0;  ///< None, so the client takes that of the RPC port.
    std::array<char, 16> address{};
  };
  const auto bytes = std::bit_cast<std::array<char, sizeof(Token)>>(Token{stream, port});
  return {{bytes.begin(), bytes.end()}};
}

Message episode_state(const carla::Episode& episode, std::uint64_t episode_id, const Stamp& stamp,
                      CarlaVersion version, bool map_has_changed) {
  constexpr std::array<std::int32_t, 3> map_origin{};
  const bool is_newer = version == CarlaVersion::v0_9_16;
  MessageWriter out(is_newer ? MessageType::state_of_0_9_16 : MessageType::state_of_0_9_15, stamp);
  out.put(episode_id, stamp.time);  // The second is the platform's clock, which would differ from run to run.
  out.put_floats(episode.world().options().step);
  out.put(map_origin, std::uint32_t{map_has_changed});
  episode.for_each_actor([&](const carla::Actor& actor) { put_actor(out, episode, actor); });
  return out.finish();
}

Message collision_message(const Stamp& stamp, const Encoded& actor, const Encoded& other, Vec3 impulse) {
  return msgpack_message(MessageType::collision, stamp, actor, other, impulse);
}

Message obstacle_message(const Stamp& stamp, const Encoded& sensor, const Encoded& other, double distance) {
  return msgpack_message(MessageType::obstacle, stamp, sensor, other, distance);
}

Message reading_message(const Stamp& stamp, const SensorSpec& sensor, const Reading& reading) {
  const std::span<const std::byte> raw = raw_data(reading);
  const auto with_raw_data = [&](MessageType type, const auto& put_head) {
    MessageWriter out(type, stamp, raw.size());
    put_head(out);
    out.put_bytes(raw);
    return out.finish();
  };
  const Overloaded write{
      [&](const Image& image) {
        const auto& camera = std::get<CameraOptions>(sensor.options);
        return with_raw_data(type_of(camera.kind), [&](MessageWriter& out) {
          out.put(std::int32_t{image.width}, std::int32_t{image.height});
          out.put_floats(to_degrees(camera.fov));
        });
      },
      [&]<class Point>(const PointCloud<Point>& cloud) {
        const MessageType type =
            std::same_as<Point, LidarPoint> ? MessageType::lidar : MessageType::semantic_lidar;
        return with_raw_data(type, [&](MessageWriter& out) {
          out.put_floats(cloud.horizontal_angle);
          out.put(static_cast<std::uint32_t>(cloud.counts.size()));
          out.put_bytes(std::as_bytes(std::span(cloud.counts)));
        });
      },
      [&](const RadarScan& /*scan*/) {
        return with_raw_data(MessageType::radar, [](MessageWriter& /*out*/) {});
      },
      [&](const GeoLocation& at) {
        return msgpack_message(MessageType::gnss, stamp, at.latitude, at.longitude, at.altitude);
      },
      [&](const ImuSample& imu) {
        return msgpack_message(MessageType::imu, stamp, imu.accelerometer, imu.gyroscope, imu.compass);
      },
      [](const ObstacleHit& /*hit*/) -> Message {
        throw std::logic_error("an obstacle's message names actors");
      },
  };
  return std::visit(write, reading.data);
}

}  // namespace roadtest::server
