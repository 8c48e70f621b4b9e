#pragma once

#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "roadtest/geometry/point_grid.hpp"
#include "roadtest/map/map.hpp"
#include "roadtest/model/frame.hpp"
#include "roadtest/model/quirks.hpp"
#include "roadtest/model/town_view.hpp"
#include "roadtest/world/blueprint.hpp"
#include "roadtest/world/vehicle.hpp"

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

/// One light's turn, in seconds. `red` is the pause before the next turn; it stays red through the others'.
struct LightTimes {
  double green = 10;
  double yellow = 3;
  double red = 2;
};

/// Where a vehicle meets a light, a stop sign or a yield sign, on one lane.
struct Trigger {
  SignalId signal{};
  Waypoint at;  ///< 3 m before the signal's line, as far as the lane section reaches.
  Box box;      ///< Centred there: 3 m long, half a lane wide and 2 m high.
};

Trigger trigger_of(const Map& map, const SignalLine& line);

/// All that changes in a run. It is a plain value: a copy runs on by itself.
class World {
 public:
  /// The map must outlive the world. Throws InputError for a step that is not above 0 and at most 1 s.
  explicit World(const Map& map, const WorldOptions& options = {});
  /// Shares the town's static geometry and light plan, where the constructor above builds its own. The town
  /// must outlive the world and its copies.
  explicit World(const TownView& town, const WorldOptions& options = {});
  World(const World& other);
  World(World&& other) noexcept;
  World& operator=(const World& other);
  World& operator=(World&& other) noexcept;
  ~World();

  const Map& map() const { return *map_; }
  const WorldOptions& options() const { return options_; }
  /// The present state, updated in place.
  const Frame& frame() const { return frame_; }

  /// Stands a new actor on the ground at `pose`, moving forward at `speed` in a gear that suits. It gets the
  /// next id. Throws InputError, naming the other, when its box would meet another actor's.
  ActorId spawn(std::string name, const Blueprint& blueprint, const Pose& pose, double speed = 0);
  /// Adds an actor exactly as given, as a replay needs: on no ground, and with no check for room. Only `move`
  /// moves it.
  ActorId add_kinematic(ActorInfo info, const ActorState& state);
  /// The actor whose box a spawn there would meet.
  std::optional<ActorId> overlapping_actor(const Blueprint& blueprint, const Pose& pose) const;
  void destroy(ActorId actor);

  /// A control acts from the next tick on, until it is replaced. A vehicle that never got one is parked.
  void apply_control(ActorId vehicle, const Control& control);
  void apply_control(ActorId walker, const WalkerControl& control);
  /// Holds a vehicle at this speed whatever its pedals do; it still steers. `std::nullopt` ends the mode.
  void hold_speed(ActorId vehicle, std::optional<double> speed);
  /// Moves an actor from outside, as the crowd and a replay do: the next tick puts its origin at `pose` in
  /// place of its own physics, and it stays there until it is moved or given a control.
  void move(ActorId actor, const Pose& pose, Vec3 velocity);
  /// The next tick puts an actor at `pose`, with the velocity and the control that it has.
  void teleport(ActorId actor, const Pose& pose);
  /// At once. A vehicle takes only the part along its heading.
  void set_velocity(ActorId actor, Vec3 velocity);
  /// Without physics an actor stays where it is put, and its controls wait.
  void simulate_physics(ActorId actor, bool enabled);

  /// Takes a light out of its cycle and holds it in this state.
  void hold_light(SignalId light, LightState state);
  /// Shows this state until the cycle next switches that light, as CARLA does. One that is held stays held.
  void set_light(SignalId light, LightState state);
  /// Stops the clock of every cycle, or lets it run on from where it stopped.
  void freeze_lights(bool frozen) { lights_frozen_ = frozen; }
  /// Begins the cycle of this light's junction again.
  void restart_cycle(SignalId light);
  /// The lights that switch together share their times. New ones apply to the present stage too.
  LightTimes light_times(SignalId light) const;
  void set_light_times(SignalId light, const LightTimes& times);
  /// Seconds of the present stage of its turn; 0 during another's turn.
  double time_in_stage(SignalId light) const;
  /// Seconds until a light next changes; infinity for one that is held or frozen.
  double time_to_change(SignalId light) const;
  /// The junction whose lights it takes turns with; nothing for one that cycles by itself, away from any.
  std::optional<JunctionId> junction_of(SignalId light) const;
  /// Sets every light and cycle as it is in another world on the same map, whose step may differ.
  void copy_lights(const World& other);

  /// Turns on a vehicle's lane-invasion sensor. Collisions are always reported.
  void watch_lane_invasions(ActorId vehicle);

  /// Adds an event to the next tick's Frame. Before the first tick, `publish` puts them in Frame 0.
  void report(Event event);
  /// Shows the reported events in the present Frame.
  void publish();

  /// Advances one step. Throws InputError, with the tick and the actor, if a state stops being finite.
  void tick();

  /// Where an actor is: a vehicle on its driving lane, a walker on a lane of any type.
  const LanePosition& lane_position(ActorId actor) const {
    if (footings_[index_of(actor)].out_of_date) find_lane(actor);
    return footings_[index_of(actor)].lane;
  }
  /// In m/s: the last sign's, else the lane's or road's record, else 30 km/h.
  double speed_limit(ActorId vehicle) const;
  /// The origins of the actors that are present; an item is an ActorId.
  const PointGrid& neighbours() const { return neighbours_; }
  /// A vehicle's model, the state of its engine and pedals, and the slope under it.
  const Drive& drive(ActorId vehicle) const { return drives_[index_of(vehicle)]; }
  /// The light, stop sign or yield sign whose trigger the vehicle's box meets.
  std::optional<SignalId> signal_at(ActorId vehicle) const;
  /// That light's state; red at a sign until the way is clear; green away from any trigger.
  LightState signal_state(ActorId vehicle) const;

 private:
  struct Body;
  struct Contact;
  struct InvasionSensor;
  struct Light;
  struct LightCycle;
  struct LightPlan;
  struct StaticGeometry;

  World(const Map& map, const WorldOptions& options, std::shared_ptr<const StaticGeometry> static_geometry,
        const LightPlan& light_plan);

  void start_frame();
  void switch_lights();
  void drive_vehicles();
  void move_bodies();
  void follow_ground();
  void index_neighbours();
  void resolve_collisions();
  void meet_signals();
  void sense_lane_invasions();

  ActorId add(ActorInfo info, const ActorState& state, std::shared_ptr<const VehicleModel> model);
  void show_and_schedule(const LightCycle& cycle);
  void set_drive_speed(ActorId vehicle, double speed);
  void require_light(SignalId signal) const;
  std::size_t cycle_of(SignalId light) const;
  void roll(ActorId vehicle);
  void walk(ActorId walker);
  void place(ActorId actor);
  void follow_ground(ActorId actor);
  void find_lane(ActorId actor) const;
  void stand_on_ground(ActorId actor);
  void list_near_pairs();
  void find_contact(ActorId actor, ActorId other);
  void find_map_contacts(ActorId vehicle);
  void push_apart(const Contact& contact);
  void push(ActorId actor, Vec2 displacement, Vec2 velocity_change);
  void meet_triggers(ActorId vehicle);
  bool way_is_clear(ActorId vehicle, const Trigger& sign) const;
  Body& body_of(ActorId actor, std::optional<ActorKind> kind = {});

  const Map* map_;
  WorldOptions options_;
  std::shared_ptr<const StaticGeometry> static_geometry_;
  Frame frame_;
  std::vector<Event> reported_;
  std::vector<Light> lights_;  ///< By SignalId.
  std::vector<LightCycle> cycles_;
  std::int64_t light_clock_ = 0;  ///< The ticks for which the lights were not frozen.
  std::int64_t next_switch_ = 0;  ///< When, by that clock, some light next changes.
  bool lights_frozen_ = false;
  std::vector<InvasionSensor> invasion_sensors_;
  PointGrid neighbours_;
  double largest_radius_ = 0;  ///< Of any body so far.
  /// All who could touch before someone has used up its leeway.
  std::vector<std::pair<ActorId, ActorId>> near_pairs_;
  bool near_pairs_stale_ = true;

  // By ActorId.
  std::vector<Body> bodies_;
  std::vector<Drive> drives_;
  /// A walker that is moved from outside needs no ground, so its lane is found only when someone asks.
  struct Footing {
    LanePosition lane;
    bool out_of_date = false;
  };
  mutable std::vector<Footing> footings_;

  // Scratch space of one tick.
  std::vector<Drive*> driven_;
  std::vector<ActorId> moved_;
  std::vector<PointGrid::Entry> origins_;
  std::vector<Contact> contacts_;
};

}  // namespace roadtest
