#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "roadtest/oracles/compare.hpp"
#include "roadtest/trace/trace.hpp"

/// The differences between a first trace (or a run) and a second trace. Ticks and times are those of the
/// first.
namespace roadtest {

struct ErrorStats {
  double mean = 0;
  double largest = 0;
  double time_of_largest = 0;
};

struct ActorErrors {
  std::string name;
  std::string partner;  ///< The matching actor's name in the second trace.
  std::int64_t samples = 0;
  ErrorStats position;
  ErrorStats speed;
  ErrorStats heading;
};

struct Divergence {
  Moment moment;
  std::string quantity;  ///< `position`, `speed`, `heading`, `presence` or `duration`.
  std::string message;
};

/// An event that has no counterpart in the other trace within half a second.
struct UnmatchedEvent {
  double time = 0;
  std::string what;  ///< Such as `ego: collision with van`.
  bool in_first = true;
};

struct Comparison {
  double offset = 0;  ///< The second trace's time minus the first's, in seconds.
  std::vector<ActorErrors> actors;
  std::vector<std::string> only_in_first;
  std::vector<std::string> only_in_second;
  /// Unmatched events in order of time, of the kinds that both traces can hold. They are not divergences.
  std::vector<UnmatchedEvent> events;
  std::optional<Divergence> divergence;  ///< The first time that a tolerance was exceeded.
  std::vector<Diagnostic> warnings;      ///< Warnings from reading the second trace.
};

/// Compares `first` with `options.file`. Given a map, which `first` must already use, lights are compared
/// too. `collisions` is false if `first` cannot hold collisions, like a CSV log.
Comparison compare_traces(TraceReader& first, bool collisions, const MatchesTrace& options, const Map* map);

}  // namespace roadtest
