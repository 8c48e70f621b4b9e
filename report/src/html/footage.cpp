#include "html/footage.hpp"

#include <cmath>

namespace roadtest::html {
namespace {

constexpr std::size_t most_snapshots = 2'000'000;
constexpr std::size_t most_stills = 100'000;
/// Past this many, only collisions and the scenario's own events are kept; past twice as many, none.
constexpr std::size_t most_events = 50'000;

Snapshot snapshot_of(const ActorState& state) {
  return {.present = state.present,
          .speed = static_cast<float>(state.speed()),
          .throttle = static_cast<float>(state.control.throttle),
          .brake = static_cast<float>(state.control.brake),
          .steer = static_cast<float>(state.control.steer),
          .yaw = static_cast<float>(state.pose.yaw),
          .position = state.pose.position.xy()};
}

}  // namespace

Camera::Camera(std::span<const Check> checks, double offset) : offset_(offset) {
  for (std::size_t index = 0; index < checks.size(); ++index) {
    if (const auto& gauge = checks[index].gauge) {
      measures_.push_back(gauge->new_measure());
      footage_.dials.push_back({index, measures_.back().text, gauge->above(), gauge->below()});
    }
  }
}

void Camera::observe(const FrameContext& now) {
  const Frame& frame = now.frame;
  footage_.actor_info.insert(footage_.actor_info.end(),
                             frame.actor_info.begin() + std::ssize(footage_.actor_info),
                             frame.actor_info.end());
  keep(still_of(now));
  note_lights(frame);
  note_events(frame);
}

Still Camera::still_of(const FrameContext& now) const {
  const Frame& frame = now.frame;
  Still still{.tick = frame.tick, .time = frame.time - offset_};
  still.actors.reserve(frame.actors.size());
  for (const ActorState& state : frame.actors) still.actors.push_back(snapshot_of(state));
  for (const Measure& measure : measures_)
    still.readings.push_back(measure.evaluate(now).value_or(std::nan("")));
  return still;
}

void Camera::keep(Still still) {
  std::vector<Still>& stills = footage_.stills;
  const auto due = [&] { return (frames_ + stride_ - 1) / stride_; };
  stills.resize(due());  // Drops the Frame before, if it was kept only for being the last.
  if (stills.size() > std::min(most_stills, most_snapshots / (still.actors.size() + 1))) {
    stride_ *= 2;
    for (std::size_t i = 1; i < due(); ++i) stills[i] = std::move(stills[2 * i]);
    stills.resize(due());
  }
  stills.push_back(std::move(still));
  ++frames_;
}

void Camera::note_lights(const Frame& frame) {
  lights_.resize(frame.lights.size(), LightState::off);
  for (std::size_t signal = 0; signal < lights_.size(); ++signal) {
    if (std::exchange(lights_[signal], frame.lights[signal]) == frame.lights[signal]) continue;
    footage_.light_changes.push_back({frame.time - offset_, signal, frame.lights[signal]});
  }
}

void Camera::note_events(const Frame& frame) {
  for (const Event& event : frame.events) {
    const bool matters = !event.actor || std::holds_alternative<Collision>(event.what);
    if (footage_.events.size() >= most_events * (matters ? 2 : 1)) continue;
    if (!is_lasting_contact(event, frame.time)) footage_.events.push_back({frame.time - offset_, event});
  }
}

bool Camera::is_lasting_contact(const Event& event, double time) {
  constexpr double longest_break = 1;
  const auto* collision = std::get_if<Collision>(&event.what);
  if (collision == nullptr) return false;
  const auto [contact, is_new] = last_contacts_.try_emplace({event.actor, collision->other}, time);
  return time - std::exchange(contact->second, time) <= longest_break && !is_new;
}

}  // namespace roadtest::html
