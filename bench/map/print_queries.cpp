// Prints the queries that map_bench times, one a line, so that another library can be timed on the same
// queries.

#include <fmt/core.h>

#include "queries.hpp"
#include "roadtest/map/opendrive.hpp"

int main(int count, char** arguments) {
  using namespace roadtest;
  if (count != 2) {
    fmt::print(stderr, "usage: print_queries MAP.xodr\n");
    return 2;
  }
  const Map map = load_opendrive(arguments[1]);
  for (const Waypoint at : bench::random_waypoints(map)) {
    fmt::print("pose {} {} {}\n", map.road(map.lane(at.lane).road).id, map.lane(at.lane).number, at.s);
  }
  for (const Vec3 at : bench::random_points(map)) fmt::print("nearest {} {} {}\n", at.x, at.y, at.z);
  for (const auto& [from, to] : bench::random_trips(map)) {
    fmt::print("route {} {} {} {} {} {}\n", from.x, from.y, from.z, to.x, to.y, to.z);
  }
}
