#pragma once

#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "roadtest/map/generators.hpp"
#include "roadtest/map/opendrive.hpp"
#include "roadtest/model/expectation.hpp"
#include "roadtest/walkers/build_mesh.hpp"
#include "roadtest/walkers/crowd.hpp"

namespace roadtest::test {

/// A map and its mesh.
class WalkingTown : public TownView {
 public:
  explicit WalkingTown(Map map) : map_(std::move(map)), mesh_(build_mesh(map_)) {}
  explicit WalkingTown(const std::string& xml) : WalkingTown(parse_opendrive(xml)) {}

  const Map& map() const override { return map_; }
  const NavMesh& mesh() const override { return mesh_; }
  const RouteGraph& route_graph(double) const override { throw InputError("this town has no route graph"); }

 private:
  Map map_;
  NavMesh mesh_;
};

/// A street along x, 300 m long, with lanes of 3.5 m and sidewalks of 3 m: the kerbs are at y = ±3.5. Its
/// crosswalk covers x from 148 to 152, and its lights "10" and "11" have their lines at x = 145 and 155.
/// `between` is XML for a lane -2 that parts lane -1 from its sidewalk.
std::string high_street(const std::string& between = "");

/// A world with a crowd, and a log of its events.
struct Scene {
  explicit Scene(const WalkingTown& where, const SearchBudget& budget = walk_budget,
                 const Quirks& quirks = {})
      : town(where), world(where), crowd(where, budget, quirks) {}

  ActorId add_walker(Vec2 at, const WalkerOptions& options = {});
  /// Spawns a walker and sends it to `to`.
  ActorId send(Vec2 at, Vec2 to, const WalkerOptions& options = {});
  /// Spawns `count` wanderers.
  void add_walkers(std::size_t count, double cross_factor, std::uint64_t seed);
  /// Spawns a car that holds a constant speed.
  ActorId add_car(Vec2 at, double yaw, double speed);
  void hold_lights(LightState state);

  void run(double seconds);
  Vec2 position(ActorId actor) const { return world.frame().state(actor).pose.position.xy(); }
  /// The names of an actor's walker events so far, with spaces between.
  std::string event_names(ActorId actor) const;
  /// The time of the first such event for any walker; infinity if there was none.
  double time_of(WalkerEvent wanted) const;
  std::size_t collisions_with_vehicles() const;

  const WalkingTown& town;
  World world;
  Crowd crowd;
  std::function<void()> before_tick = [] {};
  std::vector<std::pair<double, Event>> events;
  std::unique_ptr<Expectation> judge;
};

/// The distance from a point to the nearest polygon that `crossing` allows.
double distance_off_mesh(const NavMesh& mesh, Vec3 point, Crossing crossing);

/// The message of the InputError that `work` throws, or "no error".
std::string error_message(const std::function<void()>& work);

}  // namespace roadtest::test
