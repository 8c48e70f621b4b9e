#include "lua/closest_approach.hpp"

#include <algorithm>
#include <utility>

#include "roadtest/geometry/sweep.hpp"

namespace roadtest::dsl {
namespace {

bool reports_contact(const Frame& frame, ActorId a, ActorId b) {
  return std::ranges::any_of(frame.events, [&](const Event& event) {
    const auto* collision = std::get_if<Collision>(&event.what);
    return collision != nullptr &&
           ((event.actor == a && collision->other == b) || (event.actor == b && collision->other == a));
  });
}

}  // namespace

void ClosestApproach::observe(const Frame& frame) {
  std::swap(before_, now_);
  now_.time = frame.time;
  now_.actors = frame.actors;
}

bool ClosestApproach::moved_continuously(ActorId actor) const {
  if (index_of(actor) >= before_.actors.size()) return false;
  const ActorState& from = before_.actors[index_of(actor)];
  const ActorState& to = now_.actors[index_of(actor)];
  return from.present && !teleported(from.pose.position.xy(), to.pose.position.xy(), now_.time - before_.time,
                                     from.speed(), to.speed());
}

double ClosestApproach::between(const Frame& frame, ActorId a, ActorId b, bool with_sizes) const {
  constexpr double sweep_accuracy = 1e-3;
  // The world separates bodies that collide, and rounding can leave them a hair apart.
  if (with_sizes && reports_contact(frame, a, b)) return 0;
  const auto shape = [&](ActorId actor, const ActorState& state) {
    Box box = body(frame.info(actor), state);
    if (!with_sizes) box.half_size = {};
    return MovingBox{box, state.velocity.xy()};
  };
  const auto gap = [&](const MovingBox& one, const MovingBox& other) {
    return with_sizes ? clearance(one.box, other.box) : distance(one.box.centre, other.box.centre);
  };
  const MovingBox a_now = shape(a, frame.state(a));
  const MovingBox b_now = shape(b, frame.state(b));
  const double present = gap(a_now, b_now);
  if (!moved_continuously(a) || !moved_continuously(b)) return present;

  const MovingBox a_before = shape(a, before_.actors[index_of(a)]);
  const MovingBox b_before = shape(b, before_.actors[index_of(b)]);
  const double step = now_.time - before_.time;
  const double earlier = gap(a_before, b_before);
  // The gap changes no faster than the bodies move relative to each other, which rules out a dip on most
  // steps.
  const double relative_travel =
      distance(a_now.box.centre - a_before.box.centre, b_now.box.centre - b_before.box.centre) +
      2 * (sweep_deviation(a_before, a_now, step) + sweep_deviation(b_before, b_now, step));
  const double dip_below = std::min(earlier, present) - sweep_accuracy;
  if ((earlier + present - relative_travel) / 2 >= dip_below) return present;
  const double least = least_clearance(Sweep(a_before, a_now, step), Sweep(b_before, b_now, step));
  return least < dip_below ? least : present;
}

}  // namespace roadtest::dsl
