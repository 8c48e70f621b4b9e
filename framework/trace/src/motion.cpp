#include "motion.hpp"

#include <cmath>

#include "roadtest/geometry/angle.hpp"
#include "roadtest/trace/sampler.hpp"

namespace roadtest {
namespace {

/// In m/s. Below this speed, the direction of motion is too noisy to give a heading.
constexpr double min_heading_speed = 0.1;

}  // namespace

void MotionEstimator::take_raw_frame() {
  const Frame& raw = ahead_.frame;
  frame_.tick = raw.tick;
  frame_.time = raw.time;
  frame_.actor_info.insert(frame_.actor_info.end(), raw.actor_info.begin() + std::ssize(frame_.actor_info),
                           raw.actor_info.end());
  previous_.swap(frame_.actors);
  frame_.actors = raw.actors;
  previous_.resize(frame_.actors.size());
  frame_.lights = raw.lights;
  frame_.events = raw.events;
  known_ = ahead_.known;
  step_ = ahead_.step;
  vehicle_step_ = ahead_.vehicle_step;
}

std::optional<MotionEstimator::Step> MotionEstimator::step_of(std::size_t actor) const {
  const auto between = [](const ActorState& from, const ActorState& to, double seconds) {
    std::optional<Step> step;
    if (from.present && to.present && seconds >= same_time &&
        !is_jump(from.pose.position, to.pose.position, seconds)) {
      step = {(to.pose.position - from.pose.position) / seconds, &from.pose, &to.pose, seconds};
    }
    return step;
  };
  const bool is_vehicle = frame_.actor_info[actor].kind == ActorKind::vehicle;
  const std::optional<Step> last =
      between(previous_[actor], frame_.actors[actor], is_vehicle ? vehicle_step_ : step_);
  if (last || !*has_ahead_) return last;
  return between(frame_.actors[actor], ahead_.frame.actors[actor],
                 is_vehicle ? ahead_.vehicle_step : ahead_.step);
}

void MotionEstimator::complete(std::size_t actor) {
  ActorState& state = frame_.actors[actor];
  if (!state.present) {
    state = previous_[actor];
    state.present = false;
    return;
  }
  const KnownMotion& known = known_[actor];
  const std::optional<Step> step = known.velocity ? std::nullopt : step_of(actor);
  const Vec3 moved = step ? step->velocity : Vec3{};
  if (!known.yaw)
    state.pose.yaw =
        length(moved.xy()) > min_heading_speed ? angle_of(moved.xy()) : previous_[actor].pose.yaw;
  state.forward = direction(state.pose.yaw);
  if (known.velocity) return;

  const bool turn_known = step && (known.yaw || step->to == &state.pose);
  state.yaw_rate = turn_known ? wrapped(step->to->yaw - step->from->yaw) / step->seconds : 0;
  state.velocity = moved;
  if (known.speed) {
    const bool backward = *known.speed < 0 || dot(moved.xy(), state.forward) < -min_heading_speed;
    state.velocity = with_z(state.forward * (backward ? -std::abs(*known.speed) : *known.speed), 0);
  }
}

}  // namespace roadtest
