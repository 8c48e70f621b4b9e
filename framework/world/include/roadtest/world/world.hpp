#pragma once

#include <optional>
#include <string>

#include "roadtest/geometry/point_grid.hpp"
#include "roadtest/map/map.hpp"
#include "roadtest/model/frame.hpp"
#include "roadtest/model/quirks.hpp"
#include "roadtest/world/blueprint.hpp"

namespace roadtest {

struct WorldOptions {
  double step = 0.05;  ///< Seconds per tick.
  Quirks quirks;
};

/// A walker under direct control heads this way, at this speed.
struct WalkerControl {
  Vec2 direction{1, 0};
  double speed = 0;
};

/// All that changes in a run. It is a plain value: a copy runs on by itself.
class World {
 public:
  /// The map must outlive the world.
  explicit World(const Map& map, const WorldOptions& options = {});

  const Map& map() const;
  const WorldOptions& options() const;
  /// The present state, updated in place.
  const Frame& frame() const;

  /// Stands a new actor on the ground at `pose`, moving forward at `speed` in a gear that suits. It gets the
  /// next id. Throws InputError, naming the other, when its box would meet another actor's.
  ActorId spawn(std::string name, const Blueprint& blueprint, const Pose& pose, double speed = 0);
  /// The actor whose box a spawn there would meet.
  std::optional<ActorId> in_the_way(const Blueprint& blueprint, const Pose& pose) const;
  void destroy(ActorId actor);

  /// A control acts from the next tick on, until it is replaced. A vehicle that never got one is parked.
  void apply_control(ActorId vehicle, const Control& control);
  void apply_control(ActorId walker, const WalkerControl& control);
  /// Holds a vehicle at this speed whatever its pedals do; it still steers. Nothing ends the mode.
  void hold_speed(ActorId vehicle, std::optional<double> speed);
  /// Moves an actor from outside, as the crowd and a replay do: the next tick puts its origin at `pose` in
  /// place of its own physics, and it stays there until it is moved or given a control.
  void move(ActorId actor, const Pose& pose, Vec3 velocity);

  /// Takes a light out of its cycle and holds it in this state.
  void hold_light(SignalId light, LightState state);

  /// Turns on a vehicle's lane-invasion sensor. Collisions are always reported.
  void watch_lane_invasions(ActorId vehicle);

  /// Adds an event to the next tick's Frame. Before the first tick, `publish` puts them in Frame 0.
  void report(Event event);
  /// Shows the reported events in the present Frame.
  void publish();

  /// Advances one step. Throws InputError, with the tick and the actor, if a state stops being finite.
  void tick();

  /// Where an actor is: a vehicle on its driving lane, a walker on a lane of any type.
  const LanePosition& lane_position(ActorId actor) const;
  /// In m/s: the last sign's, else the lane's or road's record, else 30 km/h.
  double speed_limit(ActorId vehicle) const;
  /// The origins of the actors that are present; an item is an ActorId.
  const PointGrid& neighbours() const;
};

}  // namespace roadtest
