#include "html/replay_data.hpp"

#include <algorithm>
#include <cmath>

namespace roadtest::html {
namespace {

constexpr std::size_t max_actor_samples = 2'000'000;
constexpr std::size_t max_samples = 100'000;
/// Past this many events, only collisions and the scenario's own events are kept; past twice as many, none.
constexpr std::size_t max_events = 50'000;
constexpr std::size_t max_visibility_changes = 1'000'000;

ActorSample actor_sample_of(const ActorState& state) {
  return {.present = state.present,
          .speed = static_cast<float>(state.speed()),
          .throttle = static_cast<float>(state.control.throttle),
          .brake = static_cast<float>(state.control.brake),
          .steer = static_cast<float>(state.control.steer),
          .yaw = static_cast<float>(state.pose.yaw),
          .position = state.pose.position.xy()};
}

/// NaN where the value is undefined. A value that is an error is the Evaluator's to report.
double plot_value(const Measure& measure, const FrameContext& now) try {
  return measure.evaluate(now).value_or(std::nan(""));
} catch (const InputError&) {
  return std::nan("");
}

}  // namespace

ReplayRecorder::ReplayRecorder(std::span<const Check> checks, double offset) : data_{.offset = offset} {
  for (const Check& check : checks) {
    if (const auto& gauge = check.gauge) {
      measures_.push_back(gauge->new_measure());
      data_.plots.push_back(
          {check.kind, check.source, measures_.back().text, gauge->above(), gauge->below(), gauge->unit()});
    }
  }
}

void ReplayRecorder::keep_shots(const std::optional<Moment>& moment, const TownView* town) {
  const std::optional<Moment> shown =
      moment ? Moment{.time = moment->time + data_.offset, .actor = moment->actor}
             : cameras_.default_moment();
  if (shown) data_.cameras = cameras_.shots_at(*shown, town);
}

ReplayData ReplayRecorder::finish(std::span<const Outcome> outcomes) {
  for (Plot& plot : data_.plots) {
    plot.failed = std::ranges::any_of(outcomes, [&](const Outcome& outcome) {
      return !outcome.verdict.passed && outcome.kind == plot.kind && outcome.source == plot.source;
    });
  }
  return std::move(data_);
}

void ReplayRecorder::observe(const FrameContext& now) {
  const Frame& frame = now.frame;
  data_.actor_info.insert(data_.actor_info.end(), frame.actor_info.begin() + std::ssize(data_.actor_info),
                          frame.actor_info.end());
  keep(sample_of(now));
  record_lights(frame);
  record_events(frame);
  cameras_.observe(frame);
  last_time_ = frame.time - data_.offset;
}

Sample ReplayRecorder::sample_of(const FrameContext& now) const {
  const Frame& frame = now.frame;
  Sample sample{.tick = frame.tick, .time = frame.time - data_.offset};
  sample.actors.reserve(frame.actors.size());
  for (const ActorState& state : frame.actors) sample.actors.push_back(actor_sample_of(state));
  for (const Measure& measure : measures_) sample.plot_values.push_back(plot_value(measure, now));
  return sample;
}

void ReplayRecorder::keep(Sample sample) {
  std::vector<Sample>& samples = data_.samples;
  const auto due = [&] { return (frames_ + stride_ - 1) / stride_; };
  samples.resize(due());  // Drops the previous sample, if it was kept only for being the latest.
  if (samples.size() > std::min(max_samples, max_actor_samples / (sample.actors.size() + 1))) {
    stride_ *= 2;
    for (std::size_t i = 1; i < due(); ++i) samples[i] = std::move(samples[2 * i]);
    samples.resize(due());
  }
  samples.push_back(std::move(sample));
  ++frames_;
}

void ReplayRecorder::record_lights(const Frame& frame) {
  lights_.resize(frame.lights.size(), LightState::off);
  for (std::size_t signal = 0; signal < lights_.size(); ++signal) {
    if (std::exchange(lights_[signal], frame.lights[signal]) == frame.lights[signal]) continue;
    data_.light_changes.push_back({frame.time - data_.offset, signal, frame.lights[signal]});
  }
}

void ReplayRecorder::record_events(const Frame& frame) {
  for (const Event& event : frame.events) {
    if (const auto* sensor = std::get_if<SensorMounted>(&event.what)) data_.sensors[*event.actor] = *sensor;
    const auto* change = std::get_if<VisibilityChanged>(&event.what);
    if (change != nullptr && !record_visibility(*event.actor, *change)) continue;
    const bool matters = !event.actor || std::holds_alternative<Collision>(event.what);
    if (data_.events.size() >= max_events * (matters ? 2 : 1)) continue;
    if (!continues_contact(event, frame.time))
      data_.events.push_back({change != nullptr ? last_time_ : frame.time - data_.offset, event});
  }
}

/// Returns true if the change belongs on the timeline: the actor came into sight or left it, dropouts apart.
bool ReplayRecorder::record_visibility(ActorId observer, const VisibilityChanged& change) {
  data_.has_all_visibility_changes = data_.visibility_changes.size() < max_visibility_changes;
  if (data_.has_all_visibility_changes)
    data_.visibility_changes.push_back({last_time_, observer, change.other, change.visibility});
  if (change.visibility == Visibility::dropped) return false;
  const std::pair pair(observer, change.other);
  return change.visibility == Visibility::detected ? in_sight_.insert(pair).second
                                                   : in_sight_.erase(pair) > 0;
}

bool ReplayRecorder::continues_contact(const Event& event, double time) {
  constexpr double longest_break = 1;
  const auto* collision = std::get_if<Collision>(&event.what);
  if (collision == nullptr) return false;
  const auto [contact, is_new] = last_contacts_.try_emplace({event.actor, collision->other}, time);
  return time - std::exchange(contact->second, time) <= longest_break && !is_new;
}

}  // namespace roadtest::html
