#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "recorder_file.hpp"

/// What each of the recorder's packets holds.
namespace roadtest::recorder {

enum class PacketId : std::uint8_t {
  frame_start = 0,
  frame_end = 1,
  added = 2,
  removed = 3,
  parents = 4,
  collisions = 5,
  poses = 6,
  lights = 7,
  controls = 8,
  velocities = 12,
  extents = 13,
  physics = 15,
  timings = 16,
};

/// For a list whose records all have one size. CARLA 0.10 has `wide` vectors, of doubles.
std::optional<std::size_t> record_size(PacketId id, bool wide);

/// Whether `decode` has a use for it. Any other packet is skipped by its size.
bool is_decoded(PacketId id, bool wide);

/// Adds a list's records to the frame. Throws InputError for any that no server writes.
void decode(PacketId id, ByteCursor payload, bool wide, FrameRecords& frame);

/// A 16-bit length and that many bytes.
inline std::string_view read_text(ByteCursor& in) { return in.take(in.read<std::uint16_t>()); }

}  // namespace roadtest::recorder
