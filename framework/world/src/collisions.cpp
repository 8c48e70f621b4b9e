#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <tuple>
#include <utility>

#include "prop_mass.hpp"
#include "roadtest/geometry/sweep.hpp"
#include "roadtest/geometry/units.hpp"
#include "world_internal.hpp"

namespace roadtest {
namespace {

/// The sweep of a box that has moved by `travel`. It spans all the heights on the way, and has
/// `margin` added to each side.
SweptBox swept(Box box, Vec3 travel, double margin = 0) {
  box.centre.z -= travel.z / 2;
  box.half_size += Vec3{margin, margin, std::abs(travel.z) / 2};
  return {box, travel.xy()};
}

/// An early-out: true if the boxes stay apart along `a`'s lateral axis, as cars in adjacent lanes do.
bool laterally_separated(const SweptBox& a, const SweptBox& b) {
  constexpr double tolerance = 0.01;
  const Vec2 across = right_of(a.box.forward);
  return std::abs(dot(b.box.centre.xy() - a.box.centre.xy(), across)) >
         a.box.half_size.y + half_extent_along(b.box, across) + std::abs(dot(b.travel - a.travel, across)) +
             tolerance;
}

}  // namespace

void World::resolve_collisions() {
  if (!find_colliders(options_.step)) return;
  contacts_.clear();
  options_.step > longest_contact_step ? repeat_in_substeps() : solve_contacts(options_.step);
  report_contacts();
  index_neighbours();
}

// Detection.

/// Lists the actors that may have touched something in the last `seconds`, and returns true if there are any.
bool World::find_colliders(double seconds) {
  update_broad_phase(seconds);
  std::vector<ActorId>& colliders = scratch_->colliders;
  colliders.clear();
  for (const auto& [actor, other] : broad_phase_pairs_) {
    if (may_have_touched(actor, other)) colliders.push_back(bodies_[index_of(actor)].moved ? actor : other);
  }
  for (const ActorId actor : moved_) {
    const Body& body = bodies_[index_of(actor)];
    if (body.meets_map() && body.object_margin <= 0 && may_have_touched_map(actor))
      colliders.push_back(actor);
  }
  return !colliders.empty();
}

void World::update_broad_phase(double seconds) {
  for (const PointGrid::Entry& origin : origins_) {
    Body& body = bodies_[origin.item];
    const ActorState& state = frame_.actors[origin.item];
    const Vec3 travel = body.travel_to(state);
    body.step_distance = std::abs(travel.x) + std::abs(travel.y);
    body.deviation = 0;
    if (seconds > longest_contact_step && body.moved && !body.jumped) {
      const ActorInfo& info = frame_.actor_info[origin.item];
      const ActorState& start = scratch_->checkpoint.actors[origin.item];
      const Vec3 start_velocity =
          scratch_->checkpoint.bodies[origin.item].velocity_after_impact.value_or(start.velocity);
      body.deviation = sweep_deviation({roadtest::body(info, start), start_velocity.xy()},
                                       {roadtest::body(info, state), state.velocity.xy()}, seconds);
      body.step_distance += 2 * body.deviation;
      body.object_margin -= body.deviation;
    }
    broad_phase_stale_ = broad_phase_stale_ || body.pair_margin <= body.step_distance;
  }
  if (broad_phase_stale_) rebuild_broad_phase();
}

/// Each pair is found from the body with the larger radius plus margin, so one fast car does not widen every
/// query.
void World::rebuild_broad_phase() {
  constexpr double min_pair_margin = 1;
  constexpr double margin_in_steps = 10;
  for (Body& body : bodies_) body.pair_margin = min_pair_margin + margin_in_steps * body.step_distance;
  const auto reach = [&](std::uint32_t i) { return bodies_[i].radius + bodies_[i].pair_margin; };
  scratch_->colliders.reserve(broad_phase_pairs_.capacity());
  scratch_->solver.reserve(bodies_.capacity());

  double smallest_non_walker = infinity;
  for (const PointGrid::Entry& origin : origins_) {
    if (bodies_[origin.item].kind != ActorKind::walker)
      smallest_non_walker = std::min(smallest_non_walker, reach(origin.item));
  }

  broad_phase_pairs_.clear();
  for (const PointGrid::Entry& origin : origins_) {
    if (reach(origin.item) < smallest_non_walker) continue;  // Only larger bodies find this walker.
    neighbours_.for_each_within(origin.point, 2 * reach(origin.item), [&](std::uint32_t other) {
      if (std::pair(reach(other), other) >= std::pair(reach(origin.item), origin.item)) return;
      const double both = reach(origin.item) + reach(other);
      if (distance_squared(origin.point, frame_.actors[other].pose.position.xy()) > both * both) return;
      // Order each pair as vehicle, walker, prop. Two walkers never collide, and nor do two fixed props.
      const auto [first, second] = std::minmax(
          {std::pair(bodies_[origin.item].kind, origin.item), std::pair(bodies_[other].kind, other)});
      const bool has_loose_prop = first.first == ActorKind::prop &&
                                  (bodies_[origin.item].can_be_pushed() || bodies_[other].can_be_pushed());
      if (first.first == ActorKind::vehicle || first.first != second.first || has_loose_prop)
        broad_phase_pairs_.emplace_back(id_at<ActorId>(first.second), id_at<ActorId>(second.second));
    });
  }
  broad_phase_stale_ = false;
}

bool World::may_have_touched(ActorId actor, ActorId other) const {
  const Body& a = bodies_[index_of(actor)];
  const Body& b = bodies_[index_of(other)];
  const Vec2 apart = frame_.state(other).pose.position.xy() - frame_.state(actor).pose.position.xy();
  const double reach = a.radius + b.radius + a.step_distance + b.step_distance;
  if (dot(apart, apart) > reach * reach) return false;
  if (!a.collides || !b.collides) return false;
  if (!a.moved && !b.moved && !a.is_intangible() && !b.is_intangible()) return false;
  const SweptBox first = swept(frame_.body(actor), a.travel_to(frame_.state(actor)), a.deviation);
  const SweptBox second = swept(frame_.body(other), b.travel_to(frame_.state(other)), b.deviation);
  return !laterally_separated(first, second) && time_of_impact(first, second) <= 1;
}

bool World::may_have_touched_map(ActorId actor) {
  Body& body = bodies_[index_of(actor)];
  const SweptBox sweep = swept(frame_.body(actor), body.travel_to(frame_.state(actor)), body.deviation);
  const MapSolids& solids = static_geometry_->objects;
  bool touched = false;
  body.object_margin = solids.parts().for_each_within(
      sweep.box.centre.xy(), body.radius + 2 * body.deviation + length(sweep.travel),
      [&](std::uint32_t /*id*/, const Box& part) {
        touched = touched || time_of_impact(sweep, {part}) <= 1;
      });
  solids.for_each_enclosure(sweep.start().centre.xy(), [&](const Box& wall) {
    body.object_margin = 0;
    touched = touched || share_a_level(wall, sweep.box);
  });
  return touched;
}

// Response.

void World::solve_contacts(double seconds) {
  record_intangible_contacts();
  ContactSolver& solver = scratch_->solver;
  solver.clear();
  for (std::size_t i = 0; i < bodies_.size(); ++i) solver.add(rigid_body(id_at<ActorId>(i), seconds));
  solver.solve(scratch_->colliders, static_geometry_->objects);

  solver.for_each_contact([&](ActorId actor, std::optional<ActorId> other, double impulse) {
    if (bodies_[index_of(actor)].kind != ActorKind::prop) record_contact({actor, other, impulse});
  });
  for (std::size_t i = 0; i < bodies_.size(); ++i) {
    const auto actor = id_at<ActorId>(i);
    const RigidBody& solved = solver.body(actor);
    if (!solved.pushed) continue;
    apply_push(actor, solved.sweep.box.centre.xy() - frame_.body(actor).centre.xy(),
               solved.velocity - frame_.state(actor).velocity.xy());
  }
}

/// Records the contacts of intangible bodies, and takes those bodies off the solver's list.
void World::record_intangible_contacts() {
  for (const auto& [actor, other] : broad_phase_pairs_) {
    const bool passes_through = is_intangible(actor) || is_intangible(other);
    if (passes_through && bodies_[index_of(actor)].kind != ActorKind::prop && may_have_touched(actor, other))
      record_contact({actor, other});
  }
  std::erase_if(scratch_->colliders, [&](ActorId actor) {
    const Body& body = bodies_[index_of(actor)];
    if (body.is_intangible() && body.meets_map() && may_have_touched_map(actor))
      record_contact({.actor = actor});
    return body.is_intangible();
  });
}

RigidBody World::rigid_body(ActorId actor, double seconds) const {
  const Body& body = bodies_[index_of(actor)];
  const ActorState& state = frame_.state(actor);
  RigidBody rigid{
      .sweep = swept(frame_.body(actor), body.travel_to(state)),
      .velocity = state.velocity.xy(),
      .turn = body.moved && !body.jumped ? distance(body.start_forward, state.forward) * body.radius : 0,
      .kind = body.kind,
      .present = state.present && body.collides && !body.is_intangible(),
      .moved = body.moved,
      .pushable = body.can_be_pushed(),
      .meets_map = body.meets_map()};
  // A kinematic walker is not pushed, but keeps its finite mass so that it does not stop a car dead.
  if (rigid.pushable || body.kind == ActorKind::walker) rigid.mass = body.mass;
  if (rigid.pushable && body.kind == ActorKind::prop && state.velocity == Vec3{})
    rigid.static_friction = prop_friction * options_.friction * gravity * body.mass * seconds;
  return rigid;
}

void World::apply_push(ActorId actor, Vec2 displacement, Vec2 velocity_change) {
  Body& body = bodies_[index_of(actor)];
  ActorState& state = frame_.actors[index_of(actor)];
  Drive& drive = drives_[index_of(actor)];
  state.pose.position += with_z(displacement, 0);

  if (body.kind != ActorKind::vehicle) {
    state.velocity += with_z(velocity_change, 0);
  } else if (!drive.speed_held) {
    const double gain = dot(velocity_change, state.forward);
    // With CARLA's physics the tyres absorb the lateral part of the impulse.
    const double skid = options_.quirks.carla_physics ? 0 : cross(state.forward, velocity_change);
    drive.state.speed += gain;
    body.skid += skid;
    state.velocity += with_z(rotated({gain * body.cos_pitch, skid}, state.forward), gain * drive.uphill);
  }

  body.reset_margins();
  if (!body.moved) moved_.push_back(actor);
  body.moved = body.struck = true;
  follow_ground(actor);
}

// Reporting.

/// Adds to the tick's contacts, of which each pair has one. Call it before the impulse is applied.
void World::record_contact(const Contact& contact) {
  const auto known =
      std::ranges::find_if(contacts_, [&](const Contact& old) { return old.has_pair_of(contact); });
  if (known != contacts_.end()) {
    known->impulse += contact.impulse;
    return;
  }
  contacts_.push_back(contact);
  if (!starts_contact(contact)) return;
  const auto save_velocity = [&](ActorId actor) {
    std::optional<Vec3>& saved = bodies_[index_of(actor)].velocity_before_impact;
    if (!saved) saved = frame_.state(actor).velocity;
  };
  save_velocity(contact.actor);
  if (contact.other) save_velocity(*contact.other);
}

/// Remembers the contact, and returns true unless its pair has touched of late. Bodies that push each other
/// part and touch again every few ticks, which is one contact.
bool World::starts_contact(const Contact& contact) {
  const double longest_pause = std::max(0.5, 1.5 * options_.step);
  std::erase_if(recent_contacts_, [&](const Contact& old) { return frame_.time - old.time > longest_pause; });
  const auto continued =
      std::erase_if(recent_contacts_, [&](const Contact& old) { return old.has_pair_of(contact); });
  recent_contacts_.emplace_back(contact).time = frame_.time;
  return continued == 0;
}

/// The bodies of a new contact keep their velocities in this Frame, so that it shows the speed of the impact.
void World::report_contacts() {
  const auto show_impact = [&](ActorId actor) {
    Body& body = bodies_[index_of(actor)];
    if (const std::optional<Vec3> before = std::exchange(body.velocity_before_impact, std::nullopt))
      body.velocity_after_impact = std::exchange(frame_.actors[index_of(actor)].velocity, *before);
  };
  std::ranges::sort(contacts_, {},
                    [](const Contact& contact) { return std::tuple(contact.actor, contact.other); });
  for (const Contact& contact : contacts_) {
    frame_.events.push_back({contact.actor, Collision{contact.other, contact.impulse}});
    show_impact(contact.actor);
    if (contact.other) show_impact(*contact.other);
  }
}

}  // namespace roadtest
