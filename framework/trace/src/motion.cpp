#include "motion.hpp"

#include <cmath>

#include "roadtest/geometry/angle.hpp"
#include "roadtest/geometry/units.hpp"
#include "roadtest/trace/sampler.hpp"

namespace roadtest {
namespace {

/// In m/s. Below this speed, the direction of motion is too noisy to give a heading.
constexpr double min_heading_speed = 0.1;

}  // namespace

double tangent_angle(Vec2 first, Vec2 next) {
  // The tangent-chord angle equals the inscribed angle at the third point.
  return dot(first, next) > 0 ? angle_between(first + next, next) : 0;
}

bool is_cusp(double turn) { return std::abs(wrapped(turn)) > 3 * pi / 4; }

void MotionEstimator::take_raw_frame() {
  const Frame& raw = ahead_.frame;
  frame_.tick = raw.tick;
  frame_.time = raw.time;
  frame_.actor_info.insert(frame_.actor_info.end(), raw.actor_info.begin() + std::ssize(frame_.actor_info),
                           raw.actor_info.end());
  for (std::size_t i = 0; i < raw.actor_info.size(); ++i)
    frame_.actor_info[i].half_size = raw.actor_info[i].half_size;
  previous_.swap(frame_.actors);
  frame_.actors = raw.actors;
  previous_.resize(frame_.actors.size());
  frame_.lights = raw.lights;
  frame_.events = raw.events;
  known_ = ahead_.known;
  step_ = ahead_.step;
  vehicle_step_ = ahead_.vehicle_step;
}

std::optional<MotionEstimator::Step> MotionEstimator::step_between(const ActorState& from,
                                                                   const ActorState& to, double seconds) {
  if (!from.present || !to.present || seconds < same_time ||
      is_jump(from.pose.position, to.pose.position, seconds))
    return std::nullopt;
  return Step{(to.pose.position - from.pose.position) / seconds, &from.pose, &to.pose, seconds};
}

std::optional<MotionEstimator::Step> MotionEstimator::last_step(std::size_t actor) const {
  const bool is_vehicle = frame_.actor_info[actor].kind == ActorKind::vehicle;
  return step_between(previous_[actor], frame_.actors[actor], is_vehicle ? vehicle_step_ : step_);
}

std::optional<MotionEstimator::Step> MotionEstimator::next_step(std::size_t actor) const {
  if (!*has_ahead_) return std::nullopt;
  const bool is_vehicle = frame_.actor_info[actor].kind == ActorKind::vehicle;
  return step_between(frame_.actors[actor], ahead_.frame.actors[actor],
                      is_vehicle ? ahead_.vehicle_step : ahead_.step);
}

/// The yaw for a file that gives none. A vehicle that doubles back slowly is reversing, and has not turned.
double MotionEstimator::heading_of(std::size_t actor) const {
  const double course = course_of(actor);
  const std::optional<Step> step = last_step(actor);
  const bool reverses =
      frame_.actor_info[actor].kind == ActorKind::vehicle && step &&
      length(known_[actor].smoothed_velocity.value_or(step->velocity.xy())) < top_reverse_speed &&
      is_cusp(course - previous_[actor].pose.yaw);
  return reverses ? wrapped(course + pi) : course;
}

/// The direction of the actor's path. An actor at rest keeps its heading.
double MotionEstimator::course_of(std::size_t actor) const {
  // Noise turns a smoothed velocity by many degrees, up to several times the speed at which it shows.
  constexpr double min_smoothed_speed = 0.3;
  const double before = previous_[actor].pose.yaw;
  if (const std::optional<Vec2>& velocity = known_[actor].smoothed_velocity)
    return length(*velocity) > min_smoothed_speed ? angle_of(*velocity) : before;
  const auto chord_of = [](const std::optional<Step>& step) {
    const bool moves = step && length(step->velocity.xy()) > min_heading_speed;
    return moves ? std::optional(step->velocity.xy() * step->seconds) : std::nullopt;
  };
  const std::optional<Step> arrival = last_step(actor);
  const std::optional<Vec2> last = chord_of(arrival);
  const std::optional<Vec2> next = chord_of(next_step(actor));
  if (!last) return next && !arrival ? angle_of(*next) : before;
  const double course = angle_of(*last);
  if (next) return wrapped(course + tangent_angle(*last, *next));
  // At the path's end the last chord is on an arc from the previous heading, unless the actor turned sharply.
  const double half_turn = wrapped(course - before);
  return std::abs(half_turn) < pi / 6 ? wrapped(course + half_turn) : course;
}

void MotionEstimator::complete(std::size_t actor) {
  ActorState& state = frame_.actors[actor];
  if (!state.present) {
    state = previous_[actor];
    state.present = false;
    return;
  }
  const KnownMotion& known = known_[actor];
  if (!known.yaw) state.pose.yaw = heading_of(actor);
  state.forward = direction(state.pose.yaw);
  if (known.velocity) return;

  std::optional<Step> step = last_step(actor);
  if (!step) step = next_step(actor);
  Vec3 moved = step ? step->velocity : Vec3{};
  if (!known.climb) moved.z = 0;
  if (known.smoothed_velocity) moved = with_z(*known.smoothed_velocity, 0);
  const bool turn_known = step && (known.yaw || step->to == &state.pose);
  state.yaw_rate = turn_known ? wrapped(step->to->yaw - step->from->yaw) / step->seconds : 0;
  state.velocity = moved;
  if (known.speed) {
    const bool backward = *known.speed < 0 || dot(moved.xy(), state.forward) < -min_heading_speed;
    state.velocity = with_z(state.forward * (backward ? -std::abs(*known.speed) : *known.speed), 0);
  }
}

}  // namespace roadtest
