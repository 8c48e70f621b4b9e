#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "roadtest/trace/trace.hpp"

namespace roadtest {

struct TimedState {
  double time = 0;
  ActorState state;
};

struct ActorSummary {
  ActorInfo info;
  std::optional<TimedState> first;  ///< Nothing for one who was never present, as is the next.
  std::optional<TimedState> last;
  double distance = 0;  ///< In plan view, without jumps. So is the next.
  double top_speed = 0;
};

/// A whole trace in a few figures.
struct TraceSummary {
  std::int64_t frames = 0;
  double start = 0;
  double end = 0;
  double shortest_step = 0;
  double longest_step = 0;
  std::vector<ActorSummary> actors;                        ///< By ActorId.
  std::map<std::string, std::size_t, std::less<>> events;  ///< How many of each `kind_name`.

  /// The actor of that name, or else the first with that role. Throws InputError, with a suggestion, for
  /// neither.
  ActorId find(std::string_view name) const;

  /// A script removes its actors just before it stops recording, so their going then means nothing.
  bool is_clearing_up(double time) const { return time >= end - 1; }
};

/// Reads to the end.
TraceSummary summarize(TraceReader& reader);

}  // namespace roadtest
