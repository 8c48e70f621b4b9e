#include "autopilot/right_of_way.hpp"

#include <cmath>

#include "autopilot/rules.hpp"

namespace roadtest::autopilot {
namespace {

/// A line this far into a gate still belongs to its entry.
constexpr double entry_depth = 4;
/// After so many seconds ready, a vehicle is let in by the autopilots that have the right of way.
constexpr double patience = 12;
/// After so many seconds at rest, a vehicle is taken to be stuck.
constexpr double stuck_after = 6;
/// Seconds between one vehicle's leaving a conflict and the arrival of one with the right of way.
constexpr double accepted_gap = 1.5;
/// How far beyond a gate the path is planned, to see the queue there.
constexpr double view_beyond = 40;

/// Whether a vehicle ahead has yet to get its own way through the gate.
bool is_queueing(const Car& car, Span gate, const Leader& leader) {
  const double its_rear = car.front() + leader.gap;
  if (its_rear > gate.from) return false;
  if (!leader.car) return leader.speed < standstill && !leader.walker;
  const auto& its_gate = leader.car->gate;
  return its_gate && its_rear + (its_gate->from - leader.car->rear()) < gate.to;
}

/// The vehicles on the path up to `limit`, in order and with their spans in stations.
std::span<const Occupant> queue_ahead(const Car& car, Scene& scene, double limit) {
  std::vector<Occupant>& queue = scene.queue();
  queue.clear();
  for (const Step& step : car.path.ahead()) {
    if (step.start > limit) break;
    scene.for_each_occupant(*step.track, Span{car.front(), limit}.shifted(-step.start), [&](Occupant other) {
      other.span = other.span.shifted(step.start);
      const bool counts = other.kind != Occupant::Kind::asking && other.actor != car.id &&
                          other.span.to > car.front() && other.span.from < limit;
      if (counts && std::ranges::count(queue, other.actor, &Occupant::actor) == 0) queue.push_back(other);
    });
  }
  std::ranges::sort(queue, {}, [](const Occupant& other) { return std::pair(other.span.from, other.actor); });
  return queue;
}

/// Whether the vehicle will fit beyond the gate once those ahead of it have gone as far as they surely will.
bool has_room_beyond(const Car& car, Span gate, Scene& scene) {
  constexpr double rolling = 1;
  double needed = gate.to + car.berth();
  for (const Occupant& other : queue_ahead(car, scene, gate.to + view_beyond)) {
    const double length = other.span.length();
    if (other.car && other.car->gate) {
      const double waits_at = other.span.from + (other.car->gate->from - other.car->front());
      if (waits_at < needed) return false;
    }
    const bool goes_on =
        other.speed > rolling || (other.car && other.span.from < gate.to && other.car->stood < 2);
    if (!goes_on) return other.span.from >= needed;
    needed += length + car.options.min_gap;
  }
  return true;
}

enum class Crossing : std::uint8_t { clear, busy, jammed };

/// Whether the vehicle lets this one pass first. `clears_in` is when it would be out of the conflict itself.
bool lets_pass(const Car& car, const Conflict& conflict, const Arrival& other, double clears_in) {
  const double distance = conflict.there.from - other.body.to;
  if (other.kind == Arrival::Kind::stranger) {
    const bool committed = -other.body.to < braking_distance(other.speed);
    return (committed || conflict.precedence != Precedence::goes_first) &&
           distance < other.speed * (clears_in + accepted_gap) + car.length();
  }
  if (std::max(car.waited, other.waited) > patience)
    return std::pair(other.waited, other.car->id) > std::pair(car.waited, car.id);
  return conflict.precedence == Precedence::gives_way &&
         time_to_cover(distance, other.speed, other.car->cruise) < clears_in + accepted_gap;
}

Crossing look_across(const Car& car, Span gate, const Scene& scene) {
  const bool inside = trespasses(car);
  Crossing crossing = Crossing::clear;
  for (const Step& step : car.path.ahead()) {
    if (step.start >= gate.to) break;
    const double top_speed = std::min(car.cruise, std::sqrt(step.track->first_bend.speed_squared));
    for (const Conflict& conflict : step.track->conflicts) {
      const Span here = conflict.here.shifted(step.start);
      if (!here.meets(gate) || here.to < car.rear()) continue;
      scene.for_each_arrival(*conflict.other, [&](const Arrival& other) {
        if (other.car == &car || other.body.from > conflict.there.to || other.until <= conflict.there.from)
          return;
        if (other.kind == Arrival::Kind::claim) {
          crossing = std::max(crossing, other.car->stood > stuck_after ? Crossing::jammed : Crossing::busy);
        } else if (crossing == Crossing::clear && !inside &&
                   lets_pass(car, conflict, other,
                             time_to_cover(here.to - car.rear(), car.speed, top_speed))) {
          crossing = Crossing::busy;
        }
      });
    }
  }
  return crossing;
}

bool is_held(const Car& car, Span gate, const Outlook& outlook) {
  return outlook.stop_line < gate.from + entry_depth || is_queueing(car, gate, outlook.leader);
}

/// Hands back a claim that it will not use soon, while it can still stop.
void review_claims(Car& car, const Outlook& outlook) {
  if (!car.claims.empty() && car.claims.front().to < car.rear()) car.claims.erase(car.claims.begin());
  for (const Span gate : car.claims) {
    const bool can_stop = braking_distance(car.speed, car.hard_braking) < gate.from - car.front();
    if (can_stop && (car.stood > stuck_after || is_held(car, gate, outlook))) {
      car.stood = 0;
      return drop_gates_from(car, gate.to);
    }
  }
}

bool may_claim(Car& car, Scene& scene, const Outlook& outlook) {
  // It asks a little before it would have to lift its foot.
  constexpr double speed_in_hand = 3;
  const Span gate = *car.gate;
  car.ready = !is_held(car, gate, outlook);
  if (trespasses(car)) return car.stood > stuck_after || look_across(car, gate, scene) == Crossing::clear;
  if (!car.ready || gate.from - car.front() > braking_distance(car.speed + speed_in_hand) + 2 * line_margin)
    return false;
  const bool blocked = !outlook.leader.walker && !outlook.leader.car && outlook.leader.speed == 0 &&
                       car.front() + outlook.leader.gap < gate.to + car.length();
  car.ready = !blocked && has_room_beyond(car, gate, scene);
  if (!car.ready) return false;
  const Crossing crossing = look_across(car, gate, scene);
  car.ready = crossing != Crossing::jammed;
  if (car.ready && car.speed < standstill) car.waited += outlook.elapsed;
  return crossing == Crossing::clear;
}

}  // namespace

std::optional<Span> next_gate(Car& car, Navigator& navigator, double horizon) {
  constexpr double longest_gate = 400;
  const double from = car.claims.empty() ? car.front() : std::max(car.front(), car.claims.back().to);
  std::optional<Span> gate;
  for (std::size_t i = 0; i < car.path.ahead().size(); ++i) {
    const Step step = car.path.ahead()[i];
    for (const Span guarded : step.track->guarded) {
      const Span span = guarded.shifted(step.start);
      if (span.to <= from) continue;
      if (!gate && span.from > horizon) return gate;
      if (!gate) gate = span;
      if (span.from > gate->to + car.length() + 2 * line_margin || gate->length() > longest_gate) return gate;
      gate->to = std::max(gate->to, span.to);
      navigator.extend(car.path, gate->to + view_beyond);
    }
  }
  return gate;
}

void mind_gates(Car& car, Navigator& navigator, Scene& scene, const Outlook& outlook, Pace& pace) {
  if (car.options.ignore_vehicles) return;
  review_claims(car, outlook);
  for (;;) {
    if (!car.gate) car.gate = next_gate(car, navigator, outlook.horizon);
    const auto& end = navigator.end();
    if (car.gate && end && end->station + car.nose < car.gate->from) car.gate.reset();
    if (!car.gate) return;
    if (!may_claim(car, scene, outlook)) return pace.stop_after(car.gate->from - line_margin - car.front());
    car.claims.push_back(*car.gate);
    scene.show_claim(car, *car.gate);
    car.gate.reset();
    car.waited = car.stood = 0;
  }
}

void drop_gates_from(Car& car, double station) {
  std::erase_if(car.claims, [&](Span gate) { return gate.to >= station; });
  car.gate.reset();
}

}  // namespace roadtest::autopilot
