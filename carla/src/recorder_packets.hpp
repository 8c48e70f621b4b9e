#pragma once

#include <cstdint>
#include <iosfwd>
#include <string>
#include <string_view>

#include "recorder_bytes.hpp"
#include "roadtest/carla/actor.hpp"
#include "roadtest/trace/recorder_packet_id.hpp"

/// Encodes the packets of CARLA's recorder.
namespace roadtest::carla::recording {

using recorder::PacketId;

/// Collects the records of one kind for a frame. Too many for one packet are split over several.
class RecordList {
 public:
  explicit RecordList(PacketId packet) : packet_(packet) {}

  /// Starts a record with its first field, and returns the buffer to append the others to.
  std::string& add(std::uint32_t id);
  /// Writes the packets, and empties the list.
  void flush(std::ostream& out);

 private:
  void close_packet();

  PacketId packet_;
  std::string packets_;
  std::string records_;  ///< Those that are in no packet yet.
  std::uint16_t count_ = 0;
};

void write_header(std::ostream& out, std::string_view map_name);
/// `duration` is the time to the next frame, or -1 for the last.
void write_frame_start(std::ostream& out, std::uint64_t number, double duration, double time);
void write_frame_end(std::ostream& out);

/// Appends each value as a 32-bit float.
template <class... Reals>
void append_floats(std::string& out, Reals... values) {
  append_numbers(out, static_cast<float>(values)...);
}
void append_vector(std::string& out, Vec3 vector);
void append_transform(std::string& out, const Mount& transform);
void append_box(std::string& out, Vec3 centre, Vec3 half_size);
/// The fields of an added actor that follow its id.
void append_actor(std::string& out, const Actor& actor, const Mount& transform);
void append_physics(std::string& out, const PhysicsControl& physics);

inline constexpr double centimetres_per_metre = 100;

}  // namespace roadtest::carla::recording
