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

/// Holds each Frame of a run against a trace at the same time, reading the trace as it goes.
class TraceComparer {
 public:
  /// `trace` is at the first Frame of `options.file`. `run_name` is how messages speak of the run.
  TraceComparer(TraceCursor trace, MatchesTrace options, EventKinds events, std::string run_name);

  void observe(const Frame& frame);
  Comparison conclude(const Frame& last);

 private:
  const TraceSummary& trace() const { return pairing_.trace(); }
  bool is_chosen(const ActorInfo& info) const;
  bool is_chosen_in_run(const Frame& frame, ActorId actor) const;
  bool is_chosen_in_trace(const Frame& frame, ActorId actor) const;

  bool align_clocks(const Frame& frame);
  void sample_trace(double time);
  void compare_actor(const Frame& frame, ActorId actor);
  void look_for_absentees(const Frame& frame);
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
  std::optional<double> start_;  ///< Of the run, as are the next two.
  double time_ = 0;
  double longest_step_ = 0;
  std::vector<ActorState> expected_;  ///< By the trace's ActorId.
  std::vector<ActorErrors> errors_;   ///< By the run's. Each mean is a sum until the end.
  Comparison result_;
};

}  // namespace roadtest
