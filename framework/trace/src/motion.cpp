#include "motion.hpp"

#include <cmath>

#include "roadtest/geometry/angle.hpp"
#include "roadtest/trace/sampler.hpp"

namespace roadtest {
namespace {

/// In m/s. Slower motion than this says nothing of a direction.
constexpr double creeping = 0.1;

}  // namespace

void MotionEstimator::take_draft() {
  const Frame& draft = ahead_.frame;
  frame_.tick = draft.tick;
  frame_.time = draft.time;
  frame_.actor_info.insert(frame_.actor_info.end(), draft.actor_info.begin() + std::ssize(frame_.actor_info),
                           draft.actor_info.end());
  behind_.swap(frame_.actors);
  frame_.actors = draft.actors;
  behind_.resize(frame_.actors.size());
  frame_.lights = draft.lights;
  frame_.events = draft.events;
  given_ = ahead_.given;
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
      between(behind_[actor], frame_.actors[actor], is_vehicle ? vehicle_step_ : step_);
  if (last || !*has_ahead_) return last;
  return between(frame_.actors[actor], ahead_.frame.actors[actor],
                 is_vehicle ? ahead_.vehicle_step : ahead_.step);
}

void MotionEstimator::complete(std::size_t actor) {
  ActorState& state = frame_.actors[actor];
  if (!state.present) {
    state = behind_[actor];
    state.present = false;
    return;
  }
  const Given& given = given_[actor];
  const std::optional<Step> step = given.velocity ? std::nullopt : step_of(actor);
  const Vec3 moved = step ? step->velocity : Vec3{};
  if (!given.yaw)
    state.pose.yaw = length(moved.xy()) > creeping ? angle_of(moved.xy()) : behind_[actor].pose.yaw;
  state.forward = direction(state.pose.yaw);
  if (given.velocity) return;

  const bool turn_known = step && (given.yaw || step->to == &state.pose);
  state.yaw_rate = turn_known ? wrapped(step->to->yaw - step->from->yaw) / step->seconds : 0;
  state.velocity = moved;
  if (given.speed) {
    const bool backward = *given.speed < 0 || dot(moved.xy(), state.forward) < -creeping;
    state.velocity = with_z(state.forward * (backward ? -std::abs(*given.speed) : *given.speed), 0);
  }
}

}  // namespace roadtest
