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
  std::optional<TimedState>
      first;  ///< The first and last states in which the actor is present; empty if it never is.
  std::optional<TimedState> last;
  double distance = 0;  ///< Metres travelled in plan view, not counting teleports.
  double top_speed = 0;
};

/// Statistics of a whole trace. Times are in seconds.
struct TraceSummary {
  std::int64_t frames = 0;
  double start = 0;
  double end = 0;
  double shortest_step = 0;
  double longest_step = 0;
  std::vector<ActorSummary> actors;                        ///< By ActorId.
  std::map<std::string, std::size_t, std::less<>> events;  ///< The number of events of each `kind_name`.

  /// The actor of that name, or else the first with that role. Throws InputError, with a suggestion, for
  /// neither.
  ActorId find(std::string_view name) const;

  /// True in the trace's last second. Scripts destroy their actors just before they stop recording, so an
  /// actor's disappearance then means nothing.
  bool is_clearing_up(double time) const { return time >= end - 1; }
};

/// Reads all the remaining Frames, and returns their statistics.
TraceSummary summarize(TraceReader& reader);

}  // namespace roadtest
