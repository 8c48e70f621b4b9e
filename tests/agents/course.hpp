#pragma once

#include <memory>
#include <utility>

#include "roadtest/agents/agent.hpp"
#include "support/routing_town.hpp"
#include "world/world_helpers.hpp"

namespace roadtest::test {

/// A town, a world and the agents in it.
struct Course {
  RoutingTown town;
  World world;
  std::vector<std::pair<ActorId, std::unique_ptr<Agent>>> drivers;
  std::size_t collisions = 0;

  explicit Course(Map map, const Quirks& quirks = {})
      : town(std::move(map)), world(town.map(), {.quirks = quirks}) {}

  const Map& map() const { return town.map(); }
  Waypoint at(int lane, double s) const { return map().waypoint("1", lane, s); }
  const ActorState& state(ActorId actor) const { return world.frame().state(actor); }
  int lane_of(ActorId actor) const { return map().lane(world.lane_position(actor).waypoint.lane).number; }

  ActorId add(Waypoint where, const Blueprint& blueprint = car(), double speed = 0) {
    return world.spawn("actor " + std::to_string(world.frame().actor_info.size()), blueprint,
                       map().pose(where), speed);
  }

  template <class Kind, class Options>
  Kind& drive(ActorId vehicle, const Options& options) {
    const AgentContext context{town, vehicle, Random::stream(1, world.frame().info(vehicle).name)};
    return static_cast<Kind&>(
        *drivers.emplace_back(vehicle, std::make_unique<Kind>(world, context, options)).second);
  }

  void hold_lights(LightState state) { hold_all_lights(world, state); }

  void tick() {
    for (const auto& [vehicle, agent] : drivers) world.apply_control(vehicle, agent->run_step(world));
    world.tick();
    for (const Event& event : world.frame().events)
      collisions += std::holds_alternative<Collision>(event.what) ? 1 : 0;
  }

  void run(double seconds) {
    for (auto left = std::lround(seconds / world.options().step); left > 0; --left) tick();
  }

  /// Ticks until the first agent is done. Returns false if that takes more than `seconds`.
  bool finishes(double seconds) {
    const double end = world.frame().time + seconds;
    while (!drivers.front().second->done() && world.frame().time < end) tick();
    return drivers.front().second->done();
  }
};

}  // namespace roadtest::test
