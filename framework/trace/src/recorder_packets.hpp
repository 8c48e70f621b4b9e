#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "recorder_file.hpp"
#include "roadtest/trace/recorder_packet_id.hpp"

/// Decodes the packets of CARLA's recorder.
namespace roadtest::recorder {

/// The size in bytes of each record of this packet, if that is fixed. `wide` is CARLA 0.10's layout, whose
/// vectors are doubles.
std::optional<std::size_t> record_size(PacketId id, bool wide);

/// True if `decode` reads this kind of packet. Other packets are skipped by their size.
bool is_decoded(PacketId id, bool wide);

/// Adds a packet's records to `frame`. Throws InputError for a malformed record.
void decode(PacketId id, ByteCursor payload, bool wide, FrameRecords& frame);

/// Reads a string: a 16-bit length, then that many bytes.
inline std::string_view read_text(ByteCursor& in) { return in.take(in.read<std::uint16_t>()); }

}  // namespace roadtest::recorder
