#pragma once

#include "roadtest/world/world.hpp"

namespace roadtest {

/// Makes a World look like the trace that it replays: the weather, the scenery, and the replayed actors'
/// paint, lamps and visibility. Their sensors are left out, since no agent drives them.
class ReplayedAppearance {
 public:
  /// If the world has been given a weather, that takes the place of the recorded one throughout.
  void start(const World& world);
  /// Takes the trace's next Frame.
  void observe(const Frame& recorded);

  /// These two report what differs from the trace. Call each at most once for a Frame of the world.
  void update_town(World& world);
  void update_actor(World& world, ActorId recorded, ActorId live) const;

 private:
  AppearanceState recorded_;
  Weather weather_ = default_weather();  ///< As last reported, so that a `set_weather` lasts.
  bool has_scenery_ = true;
  bool replays_weather_ = true;
};

}  // namespace roadtest
