#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "roadtest/base/id.hpp"
#include "roadtest/map/signal.hpp"
#include "roadtest/model/actor.hpp"
#include "roadtest/model/event.hpp"

namespace roadtest {

/// A traffic light's state. Signals that are not lights are always `off`.
enum class LightState : std::uint8_t { red, yellow, green, off };

std::string_view name(LightState state);

/// The observable state at one tick, from a live run, a stored trace or a recording. Producers update one
/// Frame in place, so a consumer must copy whatever it keeps.
struct Frame {
  std::int64_t tick = 0;  ///< 0 is the start, before anything has moved.
  double time = 0;
  std::vector<ActorInfo> actor_info;  ///< By ActorId: every actor so far, destroyed ones too.
  std::vector<ActorState> actors;     ///< By ActorId, and as long as `actor_info`.
  std::vector<LightState> lights;     ///< By SignalId; empty when the source has none.
  std::vector<Event> events;          ///< The events since the previous Frame.

  const ActorInfo& info(ActorId id) const { return actor_info[index_of(id)]; }
  const ActorState& state(ActorId id) const { return actors[index_of(id)]; }
  Box body(ActorId id) const { return roadtest::body(info(id), state(id)); }
  LightState light(SignalId id) const { return lights[index_of(id)]; }

  /// The actor of that name, or else the first with that role.
  std::optional<ActorId> find(std::string_view name) const;

  bool operator==(const Frame&) const = default;
};

/// Which kinds of data a source of Frames provides. A live run has all; a CSV log has little more than poses.
struct TraceChannels {
  bool lights = true;
  bool bodies = true;    ///< The actors' sizes.
  bool controls = true;  ///< Throttle, brake and steer.
  bool plans = true;     ///< Goals, searches and walker events.

  bool operator==(const TraceChannels&) const = default;
};

}  // namespace roadtest
