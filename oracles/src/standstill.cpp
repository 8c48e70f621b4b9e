#include "standstill.hpp"

#include <algorithm>
#include <cmath>

#include "movement.hpp"

namespace roadtest {
namespace {

/// A vehicle within this many metres of its goal has finished. CARLA's agents stop that far short.
constexpr double finish_radius = 5;

}  // namespace

void GoalTracker::observe(const Frame& frame) {
  for (const Event& event : frame.events) {
    const auto* set = std::get_if<GoalSet>(&event.what);
    if (set == nullptr || !event.actor) continue;
    if (!goals_[*event.actor]) sent_.push_back(*event.actor);
    goals_[*event.actor] = Goal{set->goal};
  }
  for (const ActorId actor : sent_) {
    Goal& goal = *goals_[actor];
    goal.furthest =
        std::max(goal.furthest, distance(frame.state(actor).pose.position.xy(), goal.position.xy()));
  }
}

std::optional<Vec2> GoalTracker::goal(ActorId actor) {
  return goals_[actor] ? std::optional(goals_[actor]->position.xy()) : std::nullopt;
}

bool GoalTracker::has_finished(const Frame& frame, ActorId actor) {
  const std::optional<Goal>& goal = goals_[actor];
  if (!goal) return false;
  const Vec3 position = frame.state(actor).pose.position;
  const double away = distance(position.xy(), goal->position.xy());
  return away <= finish_radius && goal->furthest - away > least_move &&
         std::abs(position.z - goal->position.z) <= level_tolerance;
}

std::optional<double> StandstillTimer::read(const Frame& frame, ActorId vehicle) {
  const ActorState& state = frame.state(vehicle);
  std::optional<double>& since = since_[vehicle];
  if (!state.present || ground_speed(state) >= speed_ || goals_.has_finished(frame, vehicle)) {
    since.reset();
    return std::nullopt;
  }
  if (!since) since = frame.time;
  return frame.time - *since;
}

}  // namespace roadtest
