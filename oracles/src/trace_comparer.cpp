#include "trace_comparer.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/core.h>

#include "roadtest/geometry/angle.hpp"
#include "verdicts.hpp"
#include "wording.hpp"

namespace roadtest {
namespace {

/// Traces whose actors first appear further apart than this, in seconds, are on different clocks.
constexpr double max_start_difference = 1;

void add(ErrorStats& stats, double error, double time) {
  stats.mean += error;
  if (error > stats.largest) stats = {stats.mean, error, time};
}

std::optional<double> first_appearance(const TraceSummary& trace) {
  std::optional<double> time;
  for (const ActorSummary& actor : trace.actors) {
    if (!actor.first || actor.info.kind == ActorKind::prop) continue;
    time = std::min(time.value_or(infinity), actor.first->time);
  }
  return time;
}

}  // namespace

TraceComparer::TraceComparer(TraceCursor trace, MatchesTrace options, EventKinds events, std::string run_name)
    : options_(std::move(options)),
      run_name_(std::move(run_name)),
      trace_name_(options_.file.filename().string()),
      pairing_(summarize(*open_trace(options_.file))),
      run_events_(events, trace.reader().header().signals),
      trace_events_(run_events_),
      sampler_(std::move(trace)),
      offset_(options_.offset),
      expected_(pairing_.trace().actors.size()) {}

bool TraceComparer::is_selected(const ActorInfo& info) const {
  const auto names_it = [&](const std::string& word) { return word == info.name || word == info.role; };
  return info.kind != ActorKind::prop &&
         (options_.actors.empty() || std::ranges::any_of(options_.actors, names_it));
}

bool TraceComparer::is_selected_in_run(const Frame& frame, ActorId actor) const {
  const std::optional<ActorId> partner = pairing_.partner_in_trace(actor);
  return is_selected(frame.info(actor)) || (partner && is_selected(trace().actors[index_of(*partner)].info));
}

bool TraceComparer::is_selected_in_trace(const Frame& frame, ActorId actor) const {
  const std::optional<ActorId> partner_in_run = pairing_.partner_in_run(actor);
  return partner_in_run ? is_selected_in_run(frame, *partner_in_run)
                        : is_selected(trace().actors[index_of(actor)].info);
}

void TraceComparer::observe(const Frame& frame) {
  if (start_) longest_step_ = std::max(longest_step_, frame.time - time_);
  start_ = start_.value_or(frame.time);
  time_ = frame.time;
  run_events_.observe(frame);
  errors_.resize(frame.actor_info.size());
  const bool aligned = align_clocks(frame);
  const double time = frame.time + offset_.value_or(0);
  if (aligned) sample_trace(time);
  pairing_.update(frame, expected_);
  if (!aligned || time < trace().start - same_time || time > trace().end + same_time) return;
  for (std::size_t i = 0; i < frame.actor_info.size(); ++i) {
    const auto actor = id_at<ActorId>(i);
    if (frame.actors[i].present && is_selected_in_run(frame, actor)) compare_actor(frame, actor);
  }
  check_missing_actors(frame);
}

/// Chooses the time offset between the run and the trace. Returns false until the first actor appears.
bool TraceComparer::align_clocks(const Frame& frame) {
  for (std::size_t i = 0; !offset_ && i < frame.actor_info.size(); ++i) {
    if (!frame.actors[i].present || frame.actor_info[i].kind == ActorKind::prop) continue;
    const double apart = first_appearance(trace()).value_or(frame.time) - frame.time;
    offset_ = std::abs(apart) > max_start_difference ? apart : 0;
  }
  return offset_.has_value();
}

void TraceComparer::sample_trace(double time) {
  sampler_.advance_to(time, [&](const Frame& frame) { trace_events_.observe(frame); });
  for (std::size_t k = 0; k < expected_.size(); ++k) expected_[k] = sampler_.state(id_at<ActorId>(k));
}

void TraceComparer::compare_actor(const Frame& frame, ActorId actor) {
  const std::optional<ActorId> partner = pairing_.partner_in_trace(actor);
  const bool was_there = partner && expected_[index_of(*partner)].present;
  const bool will_be_there = partner && sampler_.upcoming(*partner).present;
  if (!was_there && !will_be_there) {
    if (result_.divergence || (!options_.whole && trace().is_clearing_up(frame.time + *offset_))) return;
    diverge(moment_of(frame, actor), "presence",
            fmt::format("{} is in {}, but not in {}", subject_name(frame, actor), run_name_, trace_name_));
  }
  // The trace does not record when, between two Frames, an actor spawned or was destroyed.
  if (!was_there || !will_be_there) return;

  const ActorState& seen = frame.state(actor);
  const ActorState& expected = expected_[index_of(*partner)];
  const double position = distance(seen.pose.position.xy(), expected.pose.position.xy());
  const double speed = std::abs(seen.speed() - expected.speed());
  const double heading = std::abs(wrapped(seen.pose.yaw - expected.pose.yaw));
  ActorErrors& errors = errors_[index_of(actor)];
  ++errors.samples;
  add(errors.position, position, frame.time);
  add(errors.speed, speed, frame.time);
  add(errors.heading, heading, frame.time);

  const auto check = [&](std::string_view quantity, double error, double tolerance, std::string_view unit) {
    if (error <= tolerance || result_.divergence) return;
    diverge(moment_of(frame, actor), quantity,
            fmt::format("the {} of {} differs from {} by {:.3f} {}; the tolerance is {:g} {}", quantity,
                        subject_name(frame, actor), trace_name_, error, unit, tolerance, unit));
  };
  check("position", position, options_.position, "m");
  check("speed", speed, options_.speed, "m/s");
  check("heading", to_degrees(heading), to_degrees(options_.heading), "degrees");
}

void TraceComparer::check_missing_actors(const Frame& frame) {
  for (std::size_t k = 0; k < expected_.size() && !result_.divergence; ++k) {
    const auto actor = id_at<ActorId>(k);
    const std::optional<ActorId> partner_in_run = pairing_.partner_in_run(actor);
    if (!expected_[k].present || (partner_in_run && frame.state(*partner_in_run).present)) continue;
    if (!sampler_.upcoming(actor).present || !is_selected_in_trace(frame, actor)) continue;
    const ActorInfo& info = trace().actors[k].info;
    diverge({frame.tick, frame.time, info.name, expected_[k].pose.position}, "presence",
            fmt::format("{} {} is in {}, but not in {}", noun(info.kind), info.name, trace_name_, run_name_));
  }
}

void TraceComparer::diverge(Moment moment, std::string_view quantity, std::string message) {
  if (!result_.divergence)
    result_.divergence = {std::move(moment), std::string(quantity), std::move(message)};
}

Comparison TraceComparer::conclude(const Frame& last) {
  result_.offset = offset_.value_or(0);
  sample_trace(infinity);
  const std::span<const Diagnostic> warnings = sampler_.reader().warnings();
  result_.warnings.assign(warnings.begin(), warnings.end());
  list_actors(last);
  list_events(last);
  compare_ends(last);
  return std::move(result_);
}

void TraceComparer::compare_ends(const Frame& last) {
  const double start = trace().start - result_.offset;
  const double end = trace().end - result_.offset;
  const double slack = std::max(longest_step_, trace().longest_step) - same_time;
  const auto differ = [&](double a, double b) { return std::abs(a - b) > std::max(slack, same_time); };
  // A CSV log has no Frames before its first actor appears, so a run that starts before the trace is a
  // mismatch only if the time offset was given explicitly.
  const double run_start = start_.value_or(0);
  const double appearance = first_appearance(trace()).value_or(trace().start) - result_.offset;
  const bool starts_late = run_start > appearance && differ(run_start, appearance);
  const bool starts_early = run_start < start && differ(run_start, start) && options_.offset;
  const bool nothing_shared =
      std::ranges::all_of(errors_, [](const auto& actor) { return actor.samples == 0; });
  if (nothing_shared && (end < run_start || start > last.time)) {
    diverge(moment_of(last), "duration", fmt::format("{} and {} share no time", run_name_, trace_name_));
  } else if (options_.whole && (starts_late || starts_early || differ(last.time, end))) {
    diverge(moment_of(last), "duration",
            fmt::format("{} lasts from {} to {}, and {} from {} to {}", run_name_, seconds(run_start),
                        seconds(last.time), trace_name_, seconds(start), seconds(end)));
  } else if (nothing_shared) {
    diverge(moment_of(last), "presence", fmt::format("{} and {} share no actor", run_name_, trace_name_));
  }
}

void TraceComparer::list_actors(const Frame& last) {
  for (const std::string& word : options_.actors) {
    if (!last.find(word))
      with_source_location({.file = options_.file.string()}, [&] { return trace().find(word); });
  }
  for (std::size_t i = 0; i < errors_.size(); ++i) {
    const auto actor = id_at<ActorId>(i);
    if (!pairing_.has_appeared(actor) || !is_selected_in_run(last, actor)) continue;
    const std::optional<ActorId> partner = pairing_.partner_in_trace(actor);
    if (!partner) {
      result_.only_in_first.push_back(last.actor_info[i].name);
      continue;
    }
    ActorErrors& errors = result_.actors.emplace_back(errors_[i]);
    errors.name = last.actor_info[i].name;
    errors.partner = trace().actors[index_of(*partner)].info.name;
    for (ErrorStats* stats : {&errors.position, &errors.speed, &errors.heading}) {
      stats->mean /= static_cast<double>(std::max<std::int64_t>(errors.samples, 1));
    }
  }
  for (std::size_t k = 0; k < expected_.size(); ++k) {
    const ActorSummary& actor = trace().actors[k];
    if (actor.first && !pairing_.partner_in_run(id_at<ActorId>(k)) && is_selected(actor.info)) {
      result_.only_in_second.push_back(actor.info.name);
    }
  }
}

void TraceComparer::list_events(const Frame& last) {
  auto ours = run_events_.entries([&](ActorId actor) {
    return is_selected_in_run(last, actor) ? std::optional(last.info(actor).name) : std::nullopt;
  });
  auto theirs = trace_events_.entries([&](ActorId actor) {
    const std::optional<ActorId> partner_in_run = pairing_.partner_in_run(actor);
    const ActorInfo& info =
        partner_in_run ? last.info(*partner_in_run) : trace().actors[index_of(actor)].info;
    return is_selected_in_trace(last, actor) ? std::optional(info.name) : std::nullopt;
  });
  for (EventLog::Entry& entry : theirs) entry.time -= result_.offset;
  result_.events = unmatched_events(std::move(ours), std::move(theirs));
  if (options_.whole) return;
  const double start = std::max(start_.value_or(0), trace().start - result_.offset);
  const double end = std::min(last.time, trace().end - result_.offset);
  std::erase_if(result_.events,
                [&](const UnmatchedEvent& event) { return event.time < start || event.time > end; });
}

}  // namespace roadtest
