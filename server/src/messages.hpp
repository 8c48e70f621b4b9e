#pragma once

#include <cstdint>

#include "codec.hpp"
#include "roadtest/carla/episode.hpp"
#include "roadtest/server/server.hpp"
#include "streams.hpp"

/// What the streaming port sends: packed little-endian records, some with msgpack inside.
namespace roadtest::server {

/// What every message starts with, after its type.
struct Stamp {
  std::uint64_t frame = 0;
  double time = 0;
  Mount transform{};
};

/// Tells a client which stream to ask for, and on which port of the host that it knows.
Binary stream_token(StreamId stream, std::uint16_t port);

/// `map_has_changed` makes a client fetch the map again.
Message episode_state(const carla::Episode& episode, std::uint64_t episode_id, const Stamp& stamp,
                      CarlaVersion version, bool map_has_changed);

Message collision_message(const Stamp& stamp, const Encoded& actor, const Encoded& other, Vec3 impulse);
Message obstacle_message(const Stamp& stamp, const Encoded& sensor, const Encoded& other, double distance);
/// For any reading but an obstacle sensor's.
Message reading_message(const Stamp& stamp, const SensorSpec& sensor, const Reading& reading);

}  // namespace roadtest::server
