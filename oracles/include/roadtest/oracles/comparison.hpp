#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "roadtest/oracles/compare.hpp"
#include "roadtest/trace/trace.hpp"

/// How a run, or a first trace, differs from a second trace. Ticks and times are the first one's.
namespace roadtest {

struct ErrorFigures {
  double mean = 0;
  double largest = 0;
  double time_of_largest = 0;
};

struct ActorErrors {
  std::string name;
  std::string partner;  ///< Its name in the second trace.
  std::int64_t samples = 0;
  ErrorFigures position;
  ErrorFigures speed;
  ErrorFigures heading;
};

struct Divergence {
  Moment moment;
  std::string quantity;  ///< `position`, `speed`, `heading`, `presence` or `duration`.
  std::string message;
};

/// An event with no like in the other trace within half a second.
struct LoneEvent {
  double time = 0;
  std::string what;  ///< Such as `ego: collision with van`.
  bool in_first = true;
};

struct Comparison {
  double offset = 0;  ///< The second's clock less the first's.
  std::vector<ActorErrors> actors;
  std::vector<std::string> only_in_first;
  std::vector<std::string> only_in_second;
  /// In order of time, and only of kinds that both can hold. They are no divergence.
  std::vector<LoneEvent> events;
  std::optional<Divergence> divergence;  ///< The first, if any tolerance is broken.
  std::vector<Diagnostic> warnings;      ///< From reading the second.
};

/// Compares `first` with `options.file`. It compares their lights too when given a map, which `first` must
/// already use. `collisions` says whether the first can hold any, as a CSV log cannot.
Comparison compare_traces(TraceReader& first, bool collisions, const MatchesTrace& options, const Map* map);

}  // namespace roadtest
