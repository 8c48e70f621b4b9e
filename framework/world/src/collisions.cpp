#include <algorithm>
#include <cmath>
#include <tuple>

#include "roadtest/geometry/units.hpp"
#include "world_parts.hpp"

namespace roadtest {
namespace {

/// A box at the end of a step, and how far the step took it.
struct Sweep {
  Box box;
  Vec2 travel;

  Box at(double share) const {
    return {box.centre - with_z(travel * (1 - share), 0), box.forward, box.half_size};
  }
};

/// The axis along which two boxes met during a step, and the gap on it at the end. Taking the axis at the
/// first touch keeps a fast body from coming out at the side or the far end of the other.
std::optional<Separation> impact(const Sweep& a, const Sweep& b) {
  const double share = time_to_collision(a.at(0), a.travel, b.at(0), b.travel);
  if (share > 0 && share <= 1) {
    const Vec2 axis = separation(a.at(share), b.at(share)).axis;
    const double apart = dot(b.box.centre.xy() - a.box.centre.xy(), axis);
    return Separation{axis,
                      std::min(0.0, apart - half_extent_along(a.box, axis) - half_extent_along(b.box, axis))};
  }
  if (share == 0 && touch(a.box, b.box)) return separation(a.box, b.box);
  return std::nullopt;
}

/// The usual way for two near bodies not to meet, and quick to tell.
bool side_by_side(const Sweep& a, const Sweep& b) {
  constexpr double clearly = 0.01;
  const Vec2 across = right_of(a.box.forward);
  return std::abs(dot(b.box.centre.xy() - a.box.centre.xy(), across)) >
         a.box.half_size.y + half_extent_along(b.box, across) + std::abs(dot(b.travel - a.travel, across)) +
             clearly;
}

inline Sweep sweep_of(const Frame& frame, ActorId actor, double step) {
  return {frame.body(actor), frame.state(actor).velocity.xy() * step};
}

}  // namespace

void World::resolve_collisions() {
  for (const PointGrid::Entry& origin : origins_) {
    Body& body = bodies_[origin.item];
    const Vec3 velocity = frame_.actors[origin.item].velocity;
    body.stride = (std::abs(velocity.x) + std::abs(velocity.y)) * options_.step;
    near_pairs_stale_ = near_pairs_stale_ || body.leeway <= body.stride;
  }
  if (near_pairs_stale_) list_near_pairs();

  contacts_.clear();
  for (const auto& [actor, other] : near_pairs_) find_contact(actor, other);
  for (const ActorId actor : moved_) {
    const Body& body = bodies_[index_of(actor)];
    if (body.kind == ActorKind::vehicle && body.room_to_objects <= 0) find_map_contacts(actor);
  }
  if (contacts_.empty()) return;

  std::ranges::sort(contacts_, {}, [](const Contact& contact) {
    return std::tuple(contact.actor, contact.other, contact.depth, contact.normal.x, contact.normal.y);
  });
  for (const Contact& contact : contacts_) push_apart(contact);
  index_neighbours();
}

/// Of each pair, the one that reaches further finds the other, so a fast car does not widen every search.
void World::list_near_pairs() {
  constexpr double least_leeway = 1;
  constexpr double steps_of_leeway = 10;
  for (Body& body : bodies_) body.leeway = least_leeway + steps_of_leeway * body.stride;
  const auto reach = [&](std::uint32_t i) { return bodies_[i].radius + bodies_[i].leeway; };

  double shortest_other = infinity;
  for (const PointGrid::Entry& origin : origins_) {
    if (bodies_[origin.item].kind != ActorKind::walker)
      shortest_other = std::min(shortest_other, reach(origin.item));
  }

  near_pairs_.clear();
  for (const PointGrid::Entry& origin : origins_) {
    if (reach(origin.item) < shortest_other) continue;  // A walker, who would find only walkers.
    neighbours_.for_each_within(origin.point, 2 * reach(origin.item), [&](std::uint32_t other) {
      if (std::pair(reach(other), other) >= std::pair(reach(origin.item), origin.item)) return;
      const double both = reach(origin.item) + reach(other);
      if (distance_squared(origin.point, frame_.actors[other].pose.position.xy()) > both * both) return;
      // A vehicle comes before a walker and that before a prop. Of one kind, only vehicles collide.
      const auto [first, second] = std::minmax(
          {std::pair(bodies_[origin.item].kind, origin.item), std::pair(bodies_[other].kind, other)});
      if (first.first == ActorKind::vehicle || first.first != second.first)
        near_pairs_.emplace_back(id_at<ActorId>(first.second), id_at<ActorId>(second.second));
    });
  }
  near_pairs_stale_ = false;
}

void World::find_contact(ActorId actor, ActorId other) {
  const Body& a = bodies_[index_of(actor)];
  const Body& b = bodies_[index_of(other)];
  const Vec2 apart = frame_.state(other).pose.position.xy() - frame_.state(actor).pose.position.xy();
  const double reach = a.radius + b.radius + a.stride + b.stride;
  if (dot(apart, apart) > reach * reach || !(a.moved || b.moved)) return;
  const Sweep first = sweep_of(frame_, actor, options_.step);
  const Sweep second = sweep_of(frame_, other, options_.step);
  if (side_by_side(first, second)) return;
  if (const auto met = impact(first, second))
    contacts_.push_back({.actor = actor, .other = other, .normal = met->axis, .depth = -met->gap});
}

void World::find_map_contacts(ActorId vehicle) {
  Body& body = bodies_[index_of(vehicle)];
  const Sweep sweep = sweep_of(frame_, vehicle, options_.step);
  std::optional<Separation> deepest;
  const auto meet = [&](std::uint32_t, const Box& object) {
    const auto met = impact(sweep, {.box = object});
    if (met && (!deepest || met->gap < deepest->gap)) deepest = met;
  };
  body.room_to_objects = static_geometry_->objects.for_each_within(sweep.box.centre.xy(),
                                                                   body.radius + length(sweep.travel), meet);
  if (deepest) contacts_.push_back({.actor = vehicle, .normal = deepest->axis, .depth = -deepest->gap});
}

/// An impact with no bounce, no friction and no spin.
void World::push_apart(const Contact& contact) {
  const auto lightness = [&](std::optional<ActorId> actor) {
    if (!actor) return 0.0;
    const Body& body = bodies_[index_of(*actor)];
    // A walker that is moved from outside does not give way, but neither does it stop a car dead.
    const bool immovable = body.is_fixed() && body.kind != ActorKind::walker;
    return immovable ? 0 : 1 / body.mass;
  };
  const double first = lightness(contact.actor);
  const double second = lightness(contact.other);

  double impulse = 0;
  if (first + second > 0) {
    const Vec2 other_velocity = contact.other ? frame_.state(*contact.other).velocity.xy() : Vec2{};
    const double closing = dot(frame_.state(contact.actor).velocity.xy() - other_velocity, contact.normal);
    impulse = std::max(0.0, closing) / (first + second);
    const Vec2 overlap = contact.normal * (contact.depth / (first + second));
    push(contact.actor, overlap * -first, contact.normal * (impulse * -first));
    if (contact.other) push(*contact.other, overlap * second, contact.normal * (impulse * second));
  }
  frame_.events.push_back({contact.actor, Collision{contact.other, impulse}});
}

void World::push(ActorId actor, Vec2 displacement, Vec2 velocity_change) {
  Body& body = bodies_[index_of(actor)];
  if (body.is_fixed()) return;
  ActorState& state = frame_.actors[index_of(actor)];
  state.pose.position += with_z(displacement, 0);

  if (body.kind == ActorKind::vehicle) {
    // The tires take up what is sideways.
    Drive& drive = drives_[index_of(actor)];
    const double gain = drive.speed_held ? 0 : dot(velocity_change, state.forward);
    drive.state.speed += gain;
    state.velocity += with_z(state.forward * (gain * body.level_share), gain * drive.uphill);
  } else {
    state.velocity += with_z(velocity_change, 0);
  }

  body.forget_room();
  if (!body.moved) moved_.push_back(actor);
  body.moved = true;
  follow_ground(actor);
}

}  // namespace roadtest
