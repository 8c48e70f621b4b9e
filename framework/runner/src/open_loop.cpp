#include "roadtest/runner/open_loop.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "roadtest/geometry/angle.hpp"
#include "roadtest/geometry/units.hpp"
#include "roadtest/trace/sampler.hpp"

namespace roadtest {
namespace {

constexpr double window_spacing = 0.25;
constexpr double min_distance = 1;
/// No window spans a longer pause between two Frames, in seconds.
constexpr double longest_step = 2;

/// False while the vehicle is absent or falling, as it does just after spawning.
bool is_on_road(const ActorState& state) {
  constexpr double falling = 1;
  constexpr double steepest = 0.3;
  return state.present && std::abs(state.velocity.z) <= falling + steepest * length(state.velocity.xy());
}

double forward_speed(const ActorState& state) {
  return std::copysign(length(state.velocity.xy()), dot(state.velocity.xy(), state.forward));
}

Spread spread_of(std::vector<double> errors) {
  if (errors.empty()) return {};
  std::ranges::sort(errors);
  const auto count = static_cast<double>(errors.size());
  return {.mean = std::reduce(errors.begin(), errors.end()) / count,
          .percentile_95 = errors[static_cast<std::size_t>(std::ceil(0.95 * count)) - 1]};
}

/// Guesses a shift's target gear from the engine speed, since a recording shows only neutral during a shift.
int likely_next_gear(const VehiclePhysics& physics, const DriveState& state) {
  const Gear& gear = physics.gears[state.gear - 1];
  const double fraction = state.engine_speed / (physics.max_rpm * pi / 30);
  const int next = state.gear + (fraction > (gear.shift_down + gear.shift_up) / 2 ? 1 : -1);
  return std::clamp(next, 1, static_cast<int>(physics.gears.size()));
}

}  // namespace

OpenLoop::OpenLoop(const VehicleModel& model, const std::vector<double>& window_lengths, bool gears_known)
    : gears_known_(gears_known), tracking_model_{.model = &model} {
  for (const double seconds : window_lengths) lengths_.push_back({.seconds = seconds});
  std::ranges::sort(lengths_, {}, &Length::seconds);
}

void OpenLoop::observe(double time, const ActorState& state) {
  const double seconds = time - time_;
  const bool continues = last_.present && state.present && seconds <= longest_step &&
                         !is_jump(last_.pose.position, state.pose.position, seconds);
  if (continues) {
    follow_recording(seconds, state);
  } else {
    tracking_model_.state = tracking_model_.model->cruising(is_on_road(state) ? forward_speed(state) : 0);
    next_start_ = time;
  }
  if (!continues || !is_on_road(state)) windows_.clear();
  for (Window& window : windows_) advance(window, time, state);
  while (!windows_.empty() && windows_.front().lengths_passed == lengths_.size()) windows_.pop_front();

  if (time >= next_start_ - same_time) {
    next_start_ += window_spacing * (1 + std::floor((time + same_time - next_start_) / window_spacing));
    if (is_on_road(state))
      windows_.push_back({time, tracking_model_, state.pose.position.xy(), state.pose.yaw});
  }
  last_ = state;
  time_ = time;
}

void OpenLoop::advance(Window& window, double time, const ActorState& state) {
  window.drive.control = state.control;
  window.drive.uphill = tracking_model_.uphill;
  step(window.drive, time - time_);
  window.position += rotated(window.drive.travel.displacement, direction(window.yaw));
  window.yaw += window.drive.travel.turn;
  window.recorded_distance += distance(last_.pose.position.xy(), state.pose.position.xy());

  for (; window.lengths_passed < lengths_.size(); ++window.lengths_passed) {
    Length& length = lengths_[window.lengths_passed];
    if (time - window.start < length.seconds - same_time) return;
    if (window.recorded_distance <= min_distance) continue;
    length.position_errors.push_back(distance(window.position, state.pose.position.xy()));
    length.speed_errors.push_back(std::abs(window.drive.state.speed - forward_speed(state)));
  }
}

void OpenLoop::follow_recording(double seconds, const ActorState& state) {
  // The slope comes from the path, since the body's pitch also changes under braking. At low speed the last
  // slope is kept.
  constexpr double min_speed = 1;
  const Vec3 moved = state.pose.position - last_.pose.position;
  if (length(moved.xy()) > min_speed * seconds && is_on_road(state)) {
    tracking_model_.uphill = moved.z / std::copysign(length(moved), dot(moved.xy(), state.forward));
  }

  const DriveState before = tracking_model_.state;
  tracking_model_.control = state.control;
  step(tracking_model_, seconds);

  DriveState& now = tracking_model_.state;
  now.speed = forward_speed(state);
  now.yaw_rate = state.yaw_rate;
  if (!gears_known_) return;
  const VehiclePhysics& physics = tracking_model_.model->physics();
  const int gear = std::clamp(state.gear, -1, static_cast<int>(physics.gears.size()));
  if (gear == now.gear && (gear != 0 || before.gear == 0 || now.next_gear != 0)) return;
  const bool shift_begins = gear == 0 && before.gear > 0;
  now.gear = gear;
  now.next_gear = shift_begins ? likely_next_gear(physics, before) : (gear == 0 ? before.next_gear : 0);
  now.since_shift = shift_begins ? seconds / 2 : before.since_shift + seconds;
}

std::vector<WindowErrors> OpenLoop::errors() const {
  std::vector<WindowErrors> errors;
  errors.reserve(lengths_.size());
  for (const Length& length : lengths_) {
    errors.push_back({length.seconds, length.position_errors.size(), spread_of(length.position_errors),
                      spread_of(length.speed_errors)});
  }
  return errors;
}

}  // namespace roadtest
