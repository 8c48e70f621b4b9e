#include "roadtest/trace/hash.hpp"

#include <algorithm>
#include <bit>
#include <span>
#include <vector>

#include <fmt/core.h>

#include "codec.hpp"
#include "fingerprint.hpp"

namespace roadtest {
namespace {

/// Clears the reasons of failure events. A reason can hold file paths, as a traceback does, and the hash must
/// not depend on those.
std::vector<Event> without_reasons(std::vector<Event> events) {
  for (Event& event : events) {
    if (auto* agent = std::get_if<AgentFailed>(&event.what)) agent->reason.clear();
    if (auto* action = std::get_if<ActionFailed>(&event.what)) action->reason.clear();
  }
  return events;
}

}  // namespace

void TraceHash::add(const Frame& frame) {
  fingerprint::Accumulators state = state_;
  fingerprint::add(state, static_cast<std::uint64_t>(frame.tick), std::bit_cast<std::uint64_t>(frame.time),
                   frame.actors.size(), frame.events.size());
  for (const ActorState& actor : frame.actors) {
    const codec::StateWords words = codec::words_of(actor);
    fingerprint::add(state, words[0], words[1], words[2], words[3]);
    fingerprint::add(state, words[4], words[5], words[6], words[7]);
    fingerprint::add(state, words[8], words[9], words[10], words[11]);
    fingerprint::add(state, words[12], words[13], words[14], 0);
  }
  state_ = state;

  static_assert(sizeof(LightState) == 1);
  fingerprint::add(state_, {reinterpret_cast<const char*>(frame.lights.data()), frame.lights.size()});

  if (frame.events.empty() && frame.actor_info.size() <= actors_hashed_) return;
  scratch_.clear();
  codec::encode(scratch_,
                std::span(frame.actor_info).subspan(std::min(actors_hashed_, frame.actor_info.size())));
  if (std::ranges::any_of(frame.events, is_failure)) {
    codec::encode(scratch_, without_reasons(frame.events));
  } else {
    codec::encode(scratch_, frame.events);
  }
  fingerprint::add(state_, scratch_);
  actors_hashed_ = frame.actor_info.size();
}

std::string TraceHash::text() const { return fmt::format("{:016x}", fingerprint::digest(state_)); }

}  // namespace roadtest
