#pragma once

#include <optional>
#include <vector>

#include "roadtest/trace/summary.hpp"

namespace roadtest {

/// Matches each vehicle and walker of a run, as it appears, to an actor of a trace. Two runs of CARLA number
/// their actors differently, so blueprints, roles and start positions count as well as names.
class ActorPairing {
 public:
  explicit ActorPairing(TraceSummary trace);

  const TraceSummary& trace() const { return trace_; }

  /// Pairs the actors that are present for the first time. `expected` holds the states of the trace's actors
  /// at the Frame's time.
  void update(const Frame& frame, const std::vector<ActorState>& expected);

  bool has_appeared(ActorId in_run) const { return seen_[index_of(in_run)]; }
  std::optional<ActorId> partner_in_trace(ActorId in_run) const {
    return partners_in_trace_[index_of(in_run)];
  }
  std::optional<ActorId> partner_in_run(ActorId in_trace) const {
    return partners_in_run_[index_of(in_trace)];
  }

 private:
  /// What two actors have in common, from the strongest evidence of identity to the weakest.
  enum class Match { name_and_blueprint, role, start, name, none };

  Match match(const Frame& frame, ActorId in_run, ActorId in_trace, double metres_apart) const;

  TraceSummary trace_;
  std::vector<bool> has_unique_role_;                      ///< By the trace's ActorId.
  std::vector<std::optional<ActorId>> partners_in_run_;    ///< By the trace's ActorId.
  std::vector<bool> seen_;                                 ///< By the run's ActorId.
  std::vector<std::optional<ActorId>> partners_in_trace_;  ///< By the run's ActorId.
};

}  // namespace roadtest
