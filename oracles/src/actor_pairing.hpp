#pragma once

#include <optional>
#include <vector>

#include "roadtest/trace/summary.hpp"

namespace roadtest {

/// Finds for each vehicle and walker of a run, as it appears, who it is in a trace. Two runs of CARLA
/// number their actors differently, so a name is only one of the clues.
class ActorPairing {
 public:
  explicit ActorPairing(TraceSummary trace);

  const TraceSummary& trace() const { return trace_; }

  /// Pairs those who are present for the first time. `expected` is each actor of the trace at this time.
  void update(const Frame& frame, const std::vector<ActorState>& expected);

  bool has_appeared(ActorId in_run) const { return seen_[index_of(in_run)]; }
  /// In the trace.
  std::optional<ActorId> partner(ActorId in_run) const { return partners_[index_of(in_run)]; }
  /// In the run.
  std::optional<ActorId> claimant(ActorId in_trace) const { return claimants_[index_of(in_trace)]; }

 private:
  /// The strongest first.
  enum class Clue { name_and_blueprint, role, start, name, none };

  Clue clue(const Frame& frame, ActorId in_run, ActorId in_trace, double metres_apart) const;

  TraceSummary trace_;
  std::vector<bool> sole_in_role_;  ///< By the trace's ActorId, as is the next.
  std::vector<std::optional<ActorId>> claimants_;
  std::vector<bool> seen_;  ///< By the run's, as is the next.
  std::vector<std::optional<ActorId>> partners_;
};

}  // namespace roadtest
