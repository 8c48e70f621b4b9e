// The part of the ActorManager that resolves places, and puts actors there.

#include <set>

#include <fmt/core.h>

#include "equipment.hpp"
#include "roadtest/geometry/angle.hpp"
#include "roadtest/runner/actor_manager.hpp"
#include "roadtest/walkers/placement.hpp"
#include "roadtest/world/actor_lanes.hpp"
#include "start_lanes.hpp"

namespace roadtest {
namespace {

using ActorsByName = std::map<std::string_view, const ActorSpec*>;

/// The actor in the world that a place is measured from, if there is one.
std::optional<PlaceAnchor> anchor_in(const World& world, const AheadOf* ahead) {
  const Frame& frame = world.frame();
  const std::optional<ActorId> id = ahead != nullptr ? frame.find(ahead->actor) : std::nullopt;
  if (!id || !frame.state(*id).present) return std::nullopt;
  return PlaceAnchor{world.lane_position(*id).waypoint, frame.body(*id), frame.state(*id).speed()};
}

/// Where each actor starts. An actor may be placed ahead of any other, whatever their order.
std::map<std::string_view, Location> starts_of(const ActorsByName& actors, const Scenario& scenario,
                                               const World& world) {
  std::map<std::string_view, Location> starts;
  const auto anchor_of = [&](const AheadOf* ahead) -> std::optional<PlaceAnchor> {
    if (ahead == nullptr || !starts.contains(ahead->actor)) return anchor_in(world, ahead);
    const auto& [pose, waypoint, onward] = starts.at(ahead->actor);
    const ActorSpec& actor = *actors.at(ahead->actor);
    return PlaceAnchor{
        waypoint, {pose.position, direction(pose.yaw), actor.blueprint.half_size}, actor.speed};
  };
  for (const auto& [name, first] : actors) {
    std::vector<const ActorSpec*> chain;
    std::set<const ActorSpec*> seen;
    for (const ActorSpec* actor = first; actor != nullptr && !starts.contains(actor->name);) {
      if (!seen.insert(actor).second) {
        throw InputError(actor->at.source, actor->name + " is placed, in the end, ahead of itself");
      }
      chain.push_back(actor);
      const auto* ahead = std::get_if<AheadOf>(&actor->at.where);
      actor = ahead != nullptr && actors.contains(ahead->actor) ? actors.at(ahead->actor) : nullptr;
    }
    for (; !chain.empty(); chain.pop_back()) {
      const ActorSpec& actor = *chain.back();
      const Location start = locate(scenario.town->map(), actor.at,
                                    {lanes_for(actor.blueprint.kind), actor.blueprint.half_size,
                                     anchor_of(std::get_if<AheadOf>(&actor.at.where))});
      starts[actor.name] = facing_goal(scenario, actor, start);
    }
  }
  return starts;
}

}  // namespace

void ActorManager::populate() {
  if (scenario_->weather) world_.report({.what = *scenario_->weather});
  if (!scenario_->scenery) world_.report({.what = ScenerySet{false}});
  world_.publish();  // An agent may ask for the weather as it starts.
  place_actors();
  if (scenario_->replay) replay_.emplace(*scenario_->replay, world_.map()).start(world_);
  with_source_location(scenario_->traffic.source, [&] {
    place_cars();
    place_walkers();
  });
  world_.publish();
  observe_events();
}

void ActorManager::place_actors() {
  ActorsByName actors;
  for (const ActorSpec& actor : scenario_->actors) {
    if (!actors.emplace(actor.name, &actor).second || by_name_.contains(actor.name)) {
      throw InputError(actor.source, "there is already an actor called " + actor.name);
    }
  }
  const auto starts = starts_of(actors, *scenario_, world_);
  for (const auto& [name, actor] : actors) spawn(*actor, starts.at(name));
  for (const auto& [name, actor] : actors) start_agent(controller_named(actor->name), *actor);
}

void ActorManager::place_cars() {
  for (const ActorId car : background_.place(world_, traffic_))
    by_name_[world_.frame().info(car).name] = controller_of(car).id;
}

void ActorManager::place_walkers() {
  const TrafficSpec& traffic = scenario_->traffic;
  if (traffic.walkers == 0) return;
  const auto people =
      roadtest::place_walkers(scenario_->town->mesh(), world_, traffic.walkers, traffic.cross_factor,
                              Random::stream(scenario_->seed, "traffic.walkers"));
  for (std::size_t i = 0; i < people.size(); ++i) {
    const ActorId walker =
        spawn(fmt::format("traffic.walker.{}", i + 1), *people[i].blueprint, people[i].pose);
    attach_agent(controller_of(walker), people[i].options);
  }
}

Location ActorManager::find(const Place& place, ActorKind kind, Vec3 half_size) const {
  return locate(world_.map(), place,
                {lanes_for(kind), half_size, anchor_in(world_, std::get_if<AheadOf>(&place.where))});
}

Location ActorManager::find(const Place& place, ActorId actor) const {
  const ActorInfo& info = world_.frame().info(actor);
  return find(place, info.kind, info.half_size);
}

Waypoint ActorManager::lane_of_goal(const Place& place, const Location& goal) const {
  const Lane& lane = world_.map().lane(goal.waypoint.lane);
  if (!driving_lanes.contains(lane.type)) {
    throw InputError(place.source,
                     fmt::format("lane {} of road {} is of type {}; a vehicle's goal needs a driving lane",
                                 lane.number, world_.map().road(lane.road).id, name(lane.type)));
  }
  return goal.waypoint;
}

ActorId ActorManager::spawn(const std::string& name, const Blueprint& blueprint, const Pose& pose,
                            double speed) {
  return by_name_[name] = world_.spawn(name, blueprint, pose, speed);
}

ActorManager::ActorController& ActorManager::spawn(const ActorSpec& actor, const Location& start) {
  ActorController& controller = controller_of(with_source_location(
      actor.at.source, [&] { return spawn(actor.name, actor.blueprint, start.pose, actor.speed); }));
  with_source_location(actor.source, [&] { equip(*this, controller.id, actor.sensors, actor.colour); });
  if (actor.agent || actor.blueprint.kind != ActorKind::vehicle) return controller;
  ScriptedMotion& script = script_of(controller, start.waypoint);
  if (!start.onward.empty() && !script.path().is_against_lane()) script.set_plan(LanePlan(start.onward));
  return controller;
}

}  // namespace roadtest
