#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "actor_pairing.hpp"
#include "event_log.hpp"
#include "roadtest/oracles/comparison.hpp"
#include "roadtest/trace/sampler.hpp"

namespace roadtest {

/// Compares each Frame of a run with a trace's state at the same time, reading the trace incrementally.
class TraceComparer {
 public:
  /// `trace` is at the first Frame of `options.file`. `run_name` is how messages speak of the run.
  TraceComparer(TraceCursor trace, MatchesTrace options, EventKinds events, std::string run_name);

  void observe(const Frame& frame);
  Comparison conclude(const Frame& last);

 private:
  const TraceSummary& trace() const { return pairing_.trace(); }
  bool is_selected(const ActorInfo& info) const;
  bool is_selected_in_run(const Frame& frame, ActorId actor) const;
  bool is_selected_in_trace(const Frame& frame, ActorId actor) const;

  bool align_clocks(const Frame& frame);
  void sample_trace(double time);
  void compare_actor(const Frame& frame, ActorId actor);
  void check_missing_actors(const Frame& frame);
  void compare_ends(const Frame& last);
  void list_actors(const Frame& last);
  void list_events(const Frame& last);
  void diverge(Moment moment, std::string_view quantity, std::string message);

  MatchesTrace options_;
  std::string run_name_;
  std::string trace_name_;
  ActorPairing pairing_;
  EventLog run_events_;
  EventLog trace_events_;
  TraceSampler sampler_;

  std::optional<double> offset_;
  std::optional<double> start_;  ///< The time of the run's first Frame.
  double time_ = 0;
  double longest_step_ = 0;
  std::vector<ActorState> expected_;  ///< By the trace's ActorId.
  std::vector<ActorErrors> errors_;   ///< By the run's ActorId. Each `mean` is a sum until `conclude`.
  Comparison result_;
};

}  // namespace roadtest
