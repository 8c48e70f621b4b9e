#include <algorithm>

#include "roadtest/geometry/units.hpp"
#include "world_parts.hpp"

namespace roadtest {
namespace {

constexpr double default_limit = from_kmh(30);

/// When a sign looks whether the way is clear: this long after a vehicle arrives, and then at intervals.
struct SignTiming {
  double first;
  double interval;
};

constexpr SignTiming timing_of(SignalKind kind) {
  return kind == SignalKind::stop ? SignTiming{2, 1} : SignTiming{0, 0.5};
}

}  // namespace

void World::meet_signals() {
  for (const PointGrid::Entry& origin : origins_) {
    const auto vehicle = id_at<ActorId>(origin.item);
    Body& body = bodies_[origin.item];
    if (body.kind != ActorKind::vehicle) continue;
    if (body.moved && body.room_to_triggers <= 0) meet_triggers(vehicle);
    if (!body.visit || body.visit->cleared || frame_.time < body.visit->next_check) continue;

    const Trigger& sign = static_geometry_->triggers[body.visit->trigger];
    body.visit->cleared = way_is_clear(vehicle, sign);
    body.visit->next_check += timing_of(map_->signal(sign.signal).kind).interval;
  }
}

void World::meet_triggers(ActorId vehicle) {
  Body& body = bodies_[index_of(vehicle)];
  const Box box = frame_.body(vehicle);
  const auto signal_of = [&](std::uint32_t trigger) { return static_geometry_->triggers[trigger].signal; };

  // A vehicle keeps the signal that it is at. Of new ones a light comes before a sign.
  std::optional<std::uint32_t> met;
  bool stays = false;
  const auto meet = [&](std::uint32_t index, const Box& trigger) {
    if (dot(box.forward, trigger.forward) <= 0 || !touch(box, trigger)) return;
    const Signal& signal = map_->signal(signal_of(index));
    if (signal.kind == SignalKind::speed_limit) {
      body.signed_limit = signal.speed_limit;
      return;
    }
    stays = stays || (body.visit && signal_of(body.visit->trigger) == signal_of(index));
    if (!met || signal.kind < map_->signal(signal_of(*met)).kind) met = index;
  };
  body.room_to_triggers = static_geometry_->trigger_boxes.for_each_within(box.centre.xy(), body.radius, meet);
  if (stays) return;

  body.visit.reset();
  if (!met) return;
  const SignalKind kind = map_->signal(signal_of(*met)).kind;
  body.visit = {.trigger = *met,
                .next_check = kind == SignalKind::light ? infinity : frame_.time + timing_of(kind).first};
}

/// Whether the junction beyond a sign holds no vehicle from another approach.
bool World::way_is_clear(ActorId vehicle, const Trigger& sign) const {
  constexpr double reach = 50;
  const auto junction = junction_ahead(*map_, sign.at);
  if (!junction) return true;
  const auto from_own_road = [&](LaneId lane) {
    return map_->lane(lane).road == map_->lane(sign.at.lane).road;
  };

  bool clear = true;
  neighbours_.for_each_within(sign.box.centre.xy(), reach, [&](std::uint32_t item) {
    if (item == index_of(vehicle) || bodies_[item].kind != ActorKind::vehicle) return;
    const Lane& lane = map_->lane(lane_position(id_at<ActorId>(item)).waypoint.lane);
    if (lane.junction == junction && std::ranges::none_of(lane.predecessors, from_own_road)) clear = false;
  });
  return clear;
}

double World::speed_limit(ActorId vehicle) const {
  if (const auto& limit = bodies_[index_of(vehicle)].signed_limit) return *limit;
  if (options_.quirks.limits_from_signs) return default_limit;
  return map_->speed_record(lane_position(vehicle).waypoint).value_or(default_limit);
}

std::optional<SignalId> World::signal_at(ActorId vehicle) const {
  const auto& visit = bodies_[index_of(vehicle)].visit;
  if (!visit) return std::nullopt;
  return static_geometry_->triggers[visit->trigger].signal;
}

LightState World::signal_state(ActorId vehicle) const {
  const auto signal = signal_at(vehicle);
  if (!signal) return LightState::green;
  if (map_->signal(*signal).kind == SignalKind::light) return frame_.light(*signal);
  return bodies_[index_of(vehicle)].visit->cleared ? LightState::green : LightState::red;
}

}  // namespace roadtest
