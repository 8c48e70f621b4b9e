#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "bytes.hpp"
#include "roadtest/trace/trace.hpp"

/// Portable serialisation of a Frame's parts, for stored traces and for the trace hash.
namespace roadtest::codec {

/// An ActorState as the bits of fourteen doubles, then one word with its gear and flags.
using StateWords = std::array<std::uint64_t, 15>;

inline StateWords words_of(const ActorState& state) {
  const auto bits = [](double number) { return std::bit_cast<std::uint64_t>(number); };
  const std::uint64_t flags =
      (state.present ? 1U : 0U) | (state.control.hand_brake ? 2U : 0U) | (state.control.reverse ? 4U : 0U);
  return {bits(state.pose.position.x),
          bits(state.pose.position.y),
          bits(state.pose.position.z),
          bits(state.pose.yaw),
          bits(state.pose.pitch),
          bits(state.forward.x),
          bits(state.forward.y),
          bits(state.velocity.x),
          bits(state.velocity.y),
          bits(state.velocity.z),
          bits(state.yaw_rate),
          bits(state.control.throttle),
          bits(state.control.brake),
          bits(state.control.steer),
          flags << 32 | static_cast<std::uint32_t>(state.gear)};
}

/// The inverse of `words_of`. Throws InputError, at `source`'s offset, for a number that is not finite.
ActorState state_of(const StateWords& words, const ByteCursor& source);

void encode(std::string& out, const TraceHeader& header);
void encode(std::string& out, std::span<const ActorInfo> actor_info);
void encode(std::string& out, std::span<const LightState> lights);
void encode(std::string& out, std::span<const Event> events);

/// Each `decode` of a list appends to that list. All throw InputError for bytes that `encode` cannot have
/// written.
void decode(ByteCursor& in, TraceHeader& header, int version);
void decode(ByteCursor& in, std::vector<ActorInfo>& actor_info);
void decode(ByteCursor& in, std::vector<LightState>& lights);
void decode(ByteCursor& in, std::vector<Event>& events);

}  // namespace roadtest::codec
