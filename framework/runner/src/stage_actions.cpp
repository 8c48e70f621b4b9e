// How the Stage carries out events' actions, and moves its actors on each tick.

#include <algorithm>
#include <cmath>

#include "roadtest/base/overloaded.hpp"
#include "stage.hpp"

namespace roadtest {
namespace {

constexpr Control parked{.brake = 1, .hand_brake = true};

}  // namespace

void Stage::rehearse(const Action& action) const {
  const auto try_place = [&](const Place& place, ActorKind kind) {
    if (!std::holds_alternative<AheadOf>(place.where)) find(place, kind);
  };
  const Overloaded try_places{
      [&](const WalkTo& walk) { try_place(walk.to, ActorKind::walker); },
      [&](const SetDestination& set) { try_place(set.to, ActorKind::walker); },
      [&](const Spawn& spawn) {
        const ActorSpec& actor = spawn.actor;
        try_place(actor.at, actor.blueprint.kind);
        if (actor.agent && actor.agent->to) try_place(*actor.agent->to, actor.blueprint.kind);
      },
      [](const auto& /*placeless*/) {},
  };
  std::visit(try_places, action);
}

void Stage::perform(const Action& action) {
  std::visit([this](const auto& one) { act(one); }, action);
}

Stage::Performer& Stage::present(const std::string& name) {
  const auto found = by_name_.find(name);
  if (found == by_name_.end()) throw InputError(name + " is not there");
  return performers_[found->second];
}

void Stage::act(const WalkTo& walk) {
  Performer& walker = present(walk.actor);
  const Vec3 goal = find(walk.to, ActorKind::walker).pose.position;
  crowd_.remove(walker.id);
  walker.walking_to = goal.xy();
  walker.walking_speed = walk.speed;
  walker.ramp.reset();
  world_.report({walker.id, GoalSet{goal}});
}

void Stage::act(const SetSpeed& set) {
  Performer& performer = present(set.actor);
  performer.ramp.reset();
  if (set.rate) {
    performer.ramp = {
        .speed = world_.frame().state(performer.id).speed(), .target = set.speed, .rate = *set.rate};
  } else {
    set_speed(performer, set.speed);
  }
}

void Stage::act(const SetDestination& set) {
  Performer& performer = present(set.actor);
  if (world_.frame().info(performer.id).kind == ActorKind::walker && !crowd_.contains(performer.id)) {
    take_seat(performer, WalkerOptions{});
  }
  performer.walking_to.reset();
  send(performer, set.to, {});
}

void Stage::act(const ChangeLane& change) {
  if (const auto& agent = present(change.actor).agent) agent->change_lane(world_, change.change);
}

void Stage::act(const SetControl& set) {
  Performer& vehicle = present(set.actor);
  vehicle.overridden_until = world_.frame().time + set.duration;
  vehicle.ramp.reset();
  world_.hold_speed(vehicle.id, std::nullopt);
  world_.apply_control(vehicle.id, set.control);
}

void Stage::act(const SetLight& set) {
  for (const SignalId light : set.lights) world_.hold_light(light, set.state);
}

void Stage::act(const Spawn& spawn) {
  const ActorSpec& actor = spawn.actor;
  Performer& performer = this->spawn(actor, find(actor.at, actor.blueprint.kind).pose);
  if (actor.agent) start_agent(performer, *actor.agent);
}

void Stage::act(const Destroy& destroy) {
  Performer& performer = present(destroy.actor);
  crowd_.remove(performer.id);
  world_.destroy(performer.id);
  performer = {.id = performer.id};
  by_name_.erase(destroy.actor);
}

void Stage::set_speed(Performer& performer, double speed) {
  performer.walking_speed = speed;
  if (performer.agent) {
    performer.agent->set_speed(speed);
  } else if (crowd_.contains(performer.id)) {
    crowd_.set_speed(performer.id, speed);
  } else if (world_.frame().info(performer.id).kind == ActorKind::vehicle) {
    world_.hold_speed(performer.id, speed);
  }
}

void Stage::move_actors() {
  if (traffic_) traffic_->update(world_);
  for (Performer& performer : performers_) {
    if (performer.ramp) follow_ramp(performer);
    if (performer.walking_to) walk_on(performer);
    if (performer.agent || performer.overridden_until) drive(performer);
  }
  crowd_.step(world_);
}

void Stage::follow_ramp(Performer& performer) {
  Ramp& ramp = *performer.ramp;
  const double most = ramp.rate * scenario_.step;
  ramp.speed = std::clamp(ramp.target, ramp.speed - most, ramp.speed + most);
  set_speed(performer, ramp.speed);
  if (ramp.speed == ramp.target) performer.ramp.reset();
}

void Stage::walk_on(Performer& performer) {
  const ActorState& walker = world_.frame().state(performer.id);
  const Vec2 way = *performer.walking_to - walker.pose.position.xy();
  constexpr double arrived = 1e-3;
  if (length(way) < arrived) {
    world_.apply_control(performer.id, WalkerControl{.direction = walker.forward});
    performer.walking_to.reset();
    return;
  }
  // It slows in time to stop on the spot, a little less sharply than a walker can.
  constexpr double braking = 1.8;
  const double per_step = braking * scenario_.step;
  const double stoppable = std::sqrt(2 * braking * length(way) + per_step * per_step) - per_step;
  const double speed = std::min(performer.walking_speed, stoppable);
  world_.apply_control(performer.id, WalkerControl{.direction = normalized(way), .speed = speed});
}

void Stage::drive(Performer& performer) {
  if (performer.overridden_until) {
    // Half a step of slack keeps the rounding of the two times from adding a tick.
    if (world_.frame().time + scenario_.step / 2 < *performer.overridden_until) return;
    performer.overridden_until.reset();
  }
  const bool driven = performer.agent && !performer.stranded;
  world_.apply_control(performer.id, driven ? performer.agent->run_step(world_) : parked);
}

bool Stage::all_done() const {
  return !sent_.empty() && std::ranges::all_of(sent_, [&](std::size_t index) {
    const Performer& performer = performers_[index];
    if (performer.agent) return performer.stranded || performer.agent->done();
    return crowd_.contains(performer.id) ? crowd_.done(performer.id) : !performer.walking_to;
  });
}

}  // namespace roadtest
