// How the Stage places actors and starts their agents.

#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "roadtest/base/overloaded.hpp"
#include "roadtest/routing/route_planner.hpp"
#include "roadtest/walkers/placement.hpp"
#include "stage.hpp"

namespace roadtest {
namespace {

LaneTypes lanes_for(ActorKind kind) { return kind == ActorKind::vehicle ? driving_lanes : LaneTypes::all(); }

using ActorsByName = std::map<std::string_view, const ActorSpec*>;

/// Where each actor starts. One may be placed ahead of another, in any order.
std::map<std::string_view, Location> starts_of(const ActorsByName& actors, const Map& map) {
  std::map<std::string_view, Location> starts;
  const auto anchor_of = [&](const AheadOf* ahead) -> std::optional<Waypoint> {
    if (ahead == nullptr || !starts.contains(ahead->actor)) return std::nullopt;
    return starts.at(ahead->actor).waypoint;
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
      starts[actor.name] = locate(map, actor.at, lanes_for(actor.blueprint.kind),
                                  anchor_of(std::get_if<AheadOf>(&actor.at.where)));
    }
  }
  return starts;
}

}  // namespace

Stage::Stage(const Scenario& scenario, World& world)
    : scenario_(scenario), world_(world), crowd_(*scenario.town, scenario.walk_budget, scenario.quirks) {}

void Stage::place_actors() {
  ActorsByName actors;
  for (const ActorSpec& actor : scenario_.actors) {
    if (!actors.emplace(actor.name, &actor).second) {
      throw InputError(actor.source, "there is already an actor called " + actor.name);
    }
  }
  const auto starts = starts_of(actors, world_.map());
  for (const auto& [name, actor] : actors) spawn(*actor, starts.at(name).pose);
  for (const auto& [name, actor] : actors) {
    if (actor->agent) start_agent(present(actor->name), *actor->agent);
  }
}

void Stage::place_traffic() {
  const TrafficSpec& traffic = scenario_.traffic;
  const auto add = [&](std::string name, const Blueprint& blueprint, const Pose& pose, const Driver& driver) {
    take_seat(spawn({.name = std::move(name), .blueprint = blueprint}, pose), driver);
  };
  with_source_location(traffic.source, [&] {
    if (traffic.vehicles > 0) {
      const Random random = Random::stream(scenario_.seed, "traffic.vehicles");
      const auto cars =
          roadtest::place_traffic(scenario_.town->traffic_map(), world_, traffic.vehicles, random);
      for (std::size_t i = 0; i < cars.size(); ++i) {
        add(fmt::format("traffic.vehicle.{}", i + 1), *cars[i].blueprint, cars[i].pose, AutopilotOptions{});
      }
    }
    if (traffic.walkers > 0) {
      const Random random = Random::stream(scenario_.seed, "traffic.walkers");
      const auto people =
          place_walkers(scenario_.town->mesh(), world_, traffic.walkers, traffic.cross_factor, random);
      for (std::size_t i = 0; i < people.size(); ++i) {
        add(fmt::format("traffic.walker.{}", i + 1), *people[i].blueprint, people[i].pose, people[i].options);
      }
    }
  });
}

Location Stage::find(const Place& place, ActorKind kind) const {
  std::optional<Waypoint> anchor;
  if (const auto* ahead = std::get_if<AheadOf>(&place.where)) {
    const std::optional<ActorId> id = world_.frame().find(ahead->actor);
    if (id && world_.frame().state(*id).present) anchor = world_.lane_position(*id).waypoint;
  }
  return locate(world_.map(), place, lanes_for(kind), anchor);
}

Waypoint Stage::lane_of_goal(const Place& place, const Location& goal) const {
  const Lane& lane = world_.map().lane(goal.waypoint.lane);
  if (!driving_lanes.contains(lane.type)) {
    throw InputError(place.source,
                     fmt::format("lane {} of road {} is of type {}; a vehicle's goal needs a driving lane",
                                 lane.number, world_.map().road(lane.road).id, name(lane.type)));
  }
  return goal.waypoint;
}

Stage::Performer& Stage::spawn(const ActorSpec& actor, const Pose& pose) {
  const ActorId id = with_source_location(
      actor.at.source, [&] { return world_.spawn(actor.name, actor.blueprint, pose, actor.speed); });
  by_name_[actor.name] = performers_.size();
  return performers_.emplace_back(Performer{.id = id});
}

AgentContext Stage::seat_of(ActorId vehicle) const {
  return {.town = *scenario_.town,
          .vehicle = vehicle,
          .random = Random::stream(scenario_.seed, world_.frame().info(vehicle).name),
          .budget = scenario_.route_budget};
}

void Stage::start_agent(Performer& performer, const AgentSpec& spec) {
  with_source_location(spec.source, [&] { take_seat(performer, spec.driver); });
  if (performer.agent) world_.watch_lane_invasions(performer.id);
  if (spec.to) send(performer, *spec.to, spec.via);
}

void Stage::take_seat(Performer& performer, const Driver& driver) {
  const AgentContext context = seat_of(performer.id);
  std::unique_ptr<Agent>& agent = performer.agent;
  const Overloaded make{
      [&](const BasicAgentOptions& options) {
        agent = std::make_unique<BasicAgent>(world_, context, options);
      },
      [&](const BehaviorOptions& options) {
        agent = std::make_unique<BehaviorAgent>(world_, context, options);
      },
      [&](const ConstantVelocityOptions& options) {
        agent = std::make_unique<ConstantVelocityAgent>(world_, context, options);
      },
      [&](const AutopilotOptions& options) {
        if (!traffic_) traffic_.emplace(scenario_.town->traffic_map());
        agent = std::make_unique<Autopilot>(world_, context, *traffic_, options);
      },
      [&](const WalkerOptions& options) { crowd_.add(world_, performer.id, options, context.random); },
      [&](const AgentFactory& factory) { agent = factory(world_, context); },
  };
  std::visit(make, driver);
}

void Stage::send(Performer& performer, const Place& to, const std::vector<Place>& via) {
  const ActorKind kind = world_.frame().info(performer.id).kind;
  const Location goal = find(to, kind);
  if (!std::exchange(performer.sent, true)) sent_.push_back(&performer - performers_.data());
  performer.stranded = false;
  world_.report({performer.id, GoalSet{goal.pose.position}});

  if (kind == ActorKind::walker) {
    with_source_location(to.source, [&] { crowd_.go_to(world_, performer.id, goal.pose.position); });
    return;
  }
  std::vector<Waypoint> stops{world_.lane_position(performer.id).waypoint};
  for (const Place& place : via) stops.push_back(lane_of_goal(place, find(place, kind)));
  stops.push_back(lane_of_goal(to, goal));
  if (!performer.agent) return;
  if (via.empty()) {
    with_source_location(to.source, [&] { performer.agent->set_destination(world_, stops.back()); });
    return;
  }

  RoutePlanner planner(*scenario_.town, {.budget = scenario_.route_budget, .quirks = scenario_.quirks});
  const Route route = with_source_location(to.source, [&] { return route_through(planner, stops); });
  world_.report({performer.id, route});
  performer.stranded = route.report.status != SearchStatus::success;
  if (!performer.stranded) performer.agent->set_route(world_, route);
}

}  // namespace roadtest
