#pragma once

#include "roadtest/base/random.hpp"
#include "roadtest/base/value_ptr.hpp"
#include "roadtest/model/town_view.hpp"
#include "roadtest/walkers/walk_planner.hpp"
#include "roadtest/walkers/walker_options.hpp"
#include "roadtest/world/world.hpp"

namespace roadtest {

/// Moves one run's walkers over the navigation mesh, and reports their searches and events to the world. A
/// Crowd is a value: a copy goes on independently, with a copy of the World.
class Crowd {
 public:
  /// The town must outlive the crowd. The town's mesh is not built until a walker is added.
  explicit Crowd(const TownView& town, const SearchBudget& budget = walk_budget, const Quirks& quirks = {});
  ~Crowd();
  Crowd(const Crowd&);
  Crowd(Crowd&&) noexcept;
  Crowd& operator=(const Crowd&);
  Crowd& operator=(Crowd&&) noexcept;

  /// Adds a walker, which wanders until `go_to` gives it a goal. Throws InputError as `snap_to_mesh` does,
  /// for an actor that is not a walker, and for a negative speed.
  void add(const World& world, ActorId actor, const WalkerOptions& options, Random random);
  /// Removes a walker, if it is in the crowd. A destroyed walker is removed automatically.
  void remove(ActorId actor);
  bool contains(ActorId actor) const;

  /// Sends a walker to `goal`, where it then stays, and reports the search. If the search fails, the walker
  /// keeps its previous target, or stands still if it had none. Throws InputError as `snap_to_mesh` does.
  void go_to(World& world, ActorId actor, Vec3 goal);
  void set_speed(ActorId actor, double speed);
  /// True if a walker with a goal has arrived or has no path to it, or if the actor is not in the crowd.
  bool done(ActorId actor) const;

  /// Moves every walker by one step. Call it once before each `World::tick`.
  void step(World& world);

 private:
  class Manager;

  ValuePtr<Manager> manager_;
};

}  // namespace roadtest
