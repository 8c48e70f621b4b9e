// Drives a car and walks a pedestrian, with no scenario file.

#include <cmath>
#include <iostream>

#include <roadtest/roadtest.hpp>

namespace {

using namespace roadtest;

void drive(const Town& town) {
  const Map& map = town.map();
  World world(map, {.step = 0.05});
  const ActorId car =
      world.spawn("car", find_blueprint("vehicle.lincoln.mkz"), map.pose(map.waypoint("1", -1, 10)));
  BasicAgent agent(world, {.town = town, .vehicle = car});
  agent.set_speed(from_kmh(30));
  agent.set_destination(world, map.waypoint("1", -1, 120));

  while (!agent.done()) {
    world.apply_control(car, agent.run_step(world));
    world.tick();
  }
  std::cout << "The car is at s = " << std::lround(world.lane_position(car).waypoint.s) << " m after "
            << world.frame().time << " s.\n";
}

void walk(const Town& town) {
  const Map& map = town.map();
  World world(map, {.step = 0.05});
  const ActorId walker =
      world.spawn("walker", find_blueprint("walker.pedestrian.0020"), map.pose(map.waypoint("1", -3, 10)));
  Crowd crowd(town);
  crowd.add(world, walker, {}, Random::stream(1, "walker"));
  crowd.go_to(world, walker, map.pose(map.waypoint("1", -3, 30)).position);

  for (int tick = 0; tick < 400; ++tick) {
    crowd.step(world);
    world.tick();
  }
  std::cout << "The walker is at s = " << std::lround(world.lane_position(walker).waypoint.s) << " m.\n";
}

}  // namespace

int main() {
  const auto town = roadtest::TownCache().find("town");  // Or Town(load_opendrive("Town01.xodr")).
  drive(*town);
  walk(*town);
}
