#pragma once

#include "roadtest/base/random.hpp"
#include "roadtest/base/value_ptr.hpp"
#include "roadtest/model/town_view.hpp"
#include "roadtest/walkers/walk_planner.hpp"
#include "roadtest/walkers/walker_options.hpp"
#include "roadtest/world/world.hpp"

namespace roadtest {

/// Moves one run's walkers over the mesh, and reports their searches and events to the world.
class Crowd {
 public:
  /// The town must outlive the crowd. Its mesh is not asked for until a walker is added.
  explicit Crowd(const TownView& town, const SearchBudget& budget = walk_budget, const Quirks& quirks = {});
  ~Crowd();
  Crowd(const Crowd&);
  Crowd(Crowd&&) noexcept;
  Crowd& operator=(const Crowd&);
  Crowd& operator=(Crowd&&) noexcept;

  /// Takes over a walker, who wanders until it is sent somewhere. Throws InputError as `snap_to_mesh` does,
  /// and for an actor that is not a walker or a speed that is negative.
  void add(const World& world, ActorId actor, const WalkerOptions& options, Random random);
  /// Lets go of a walker, if it is a member. A walker that is destroyed leaves by itself.
  void remove(ActorId actor);
  bool contains(ActorId actor) const;

  /// Sends a member to a place, where it then stays, and reports the search. When that fails, the walker
  /// keeps the target that it had, or stands if it had none. Throws InputError as `snap_to_mesh` does.
  void go_to(World& world, ActorId actor, Vec3 goal);
  void set_speed(ActorId actor, double speed);
  /// Whether a member that was sent somewhere has arrived, or stands for want of a way.
  bool done(ActorId actor) const;

  /// Call it once before each `World::tick`.
  void step(World& world);

 private:
  class Manager;

  ValuePtr<Manager> manager_;
};

}  // namespace roadtest
