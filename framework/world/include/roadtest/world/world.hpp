#pragma once

#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "roadtest/base/value_ptr.hpp"
#include "roadtest/geometry/point_grid.hpp"
#include "roadtest/map/map.hpp"
#include "roadtest/model/appearance_state.hpp"
#include "roadtest/model/frame.hpp"
#include "roadtest/model/quirks.hpp"
#include "roadtest/model/town_view.hpp"
#include "roadtest/world/blueprint.hpp"
#include "roadtest/world/posted_limits.hpp"
#include "roadtest/world/vehicle.hpp"

namespace roadtest {

struct RigidBody;

struct WorldOptions {
  double step = 0.05;   ///< Seconds per tick.
  double friction = 1;  ///< The coefficient between tyres and road.
  Quirks quirks;
};

/// The direction and speed that a directly controlled walker should walk at.
struct WalkerControl {
  Vec2 direction{1, 0};
  double speed = 0;
};

/// The stage durations of one signal phase, in seconds. `red` is the all-red interval before the next phase;
/// a light also stays red during the other phases.
struct LightTimes {
  double green = 10;
  double yellow = 3;
  double red = 2;
};

/// The trigger volume of a light, a stop sign or a yield sign on one lane.
struct Trigger {
  SignalId signal{};
  Waypoint at;  ///< 3 m before the stop line, but within the line's lane section.
  Box box;      ///< Centred on `at`: 3 m long, half a lane wide and 2 m high.
};

Trigger trigger_of(const Map& map, const SignalLine& line);

/// The simulated actors and traffic lights. A World is a value: a copy runs independently of the original.
class World {
 public:
  /// The map must outlive the world. Throws InputError for a step that is not above 0 and at most 1 s.
  explicit World(const Map& map, const WorldOptions& options = {});
  /// Like the constructor above, but reuses the town's cached static geometry and light cycles. The town must
  /// outlive the world and its copies.
  explicit World(const TownView& town, const WorldOptions& options = {});
  World(const World& other);
  World(World&& other) noexcept;
  World& operator=(const World& other);
  World& operator=(World&& other) noexcept;
  ~World();

  const Map& map() const { return *map_; }
  const WorldOptions& options() const { return options_; }
  /// The current Frame, which each tick updates in place.
  const Frame& frame() const { return frame_; }
  /// The weather, the lamps and the sensors, as the events up to the current Frame have set them.
  const AppearanceState& appearance() const { return appearance_; }

  /// Adds an actor on the ground at `pose`, moving forward at `speed`, and returns its id. Ids are
  /// consecutive. Throws InputError, naming the other actor, if the new box would overlap another.
  ActorId spawn(std::string name, const Blueprint& blueprint, const Pose& pose, double speed = 0);
  /// Adds a scripted actor at rest, also where another actor is. Whenever it is scripted, it is intangible:
  /// its contacts are reported, but push nobody.
  ActorId spawn_intangible(std::string name, const Blueprint& blueprint, const Pose& pose);
  bool is_intangible(ActorId actor) const;
  /// Adds an actor that is absent until `place` brings it in.
  ActorId spawn_absent(std::string name, const Blueprint& blueprint, const Pose& pose);
  /// Puts an actor on the ground at `pose`, in the current Frame. A destroyed actor comes back, with no
  /// control.
  void place(ActorId actor, const Pose& pose, Vec3 velocity);
  /// Adds a kinematic actor, which only `move` moves. It is placed exactly as given, with no ground snapping
  /// and no overlap check, as a replay needs.
  ActorId add_kinematic(ActorInfo info, const ActorState& state);
  /// The lowest-numbered actor that a spawn of `blueprint` at `pose` would overlap, if any.
  std::optional<ActorId> overlapping_actor(const Blueprint& blueprint, const Pose& pose) const;
  void set_role(ActorId actor, std::string role);
  void destroy(ActorId actor);
  /// Brings a destroyed vehicle back under its old id, at rest on the ground at `pose`. The caller makes sure
  /// that there is room.
  void respawn(ActorId vehicle, const Pose& pose);

  /// A control acts from the next tick until it is replaced. A vehicle that has never had a control is
  /// parked.
  void apply_control(ActorId vehicle, const Control& control);
  void apply_control(ActorId walker, const WalkerControl& control);
  /// Holds a vehicle at a constant speed, ignoring its pedals but not its steering. `std::nullopt` releases
  /// it.
  void hold_speed(ActorId vehicle, std::optional<double> speed);
  /// Like `hold_speed`, but the vehicle takes the time that its grip and brakes need to reach the speed.
  /// CARLA's car needs none.
  void seek_speed(ActorId vehicle, double speed);
  /// Moves an actor kinematically: the next tick puts its origin at `pose` instead of simulating it. The
  /// actor then stays there until it is moved again or given a control.
  void move(ActorId actor, const Pose& pose, Vec3 velocity);
  /// Like `move`, except that whatever hits the actor pushes it, so that it may end the tick elsewhere.
  void move_unless_pushed(ActorId actor, const Pose& pose, Vec3 velocity);
  /// Puts an actor at `pose` on the next tick. It keeps its control, its velocity and its mass in collisions.
  void teleport(ActorId actor, const Pose& pose);
  /// Marks an actor as one that `follow_script` moves. Any other order to the actor clears the mark, which
  /// tells the script to let go.
  void start_script(ActorId actor);
  bool is_scripted(ActorId actor) const;
  /// Like `teleport`, with a new velocity.
  void follow_script(ActorId actor, const Pose& pose, Vec3 velocity);
  /// Sets the velocity immediately. A vehicle keeps only the component along its heading.
  void set_velocity(ActorId actor, Vec3 velocity);
  /// Changes the velocity immediately, as a push of this many N s would. What no model moves is not pushed.
  void add_impulse(ActorId actor, Vec3 impulse);
  /// Turns a vehicle at this rate, in rad/s, for the next tick, whatever its steering does.
  void set_yaw_rate(ActorId vehicle, double yaw_rate);
  /// With physics disabled, an actor stays where it is put and its controls have no effect. Enabling it puts
  /// the actor on the ground, and lets a prop be pushed if anything can push it.
  void simulate_physics(ActorId actor, bool enabled);
  /// With collisions disabled, an actor touches nothing.
  void set_collisions(ActorId actor, bool enabled);
  /// Keeps a vehicle in this gear, or in its highest if it has fewer. `std::nullopt` shifts automatically.
  void hold_gear(ActorId vehicle, std::optional<int> gear);
  /// Gives a vehicle other dynamics. It keeps its speed.
  void set_model(ActorId vehicle, std::shared_ptr<const VehicleModel> model);

  /// Changes the seconds per tick. The clock and the lights go on from where they are. Throws InputError as
  /// the constructor does.
  void set_step(double step);

  /// Changes the coefficient between tyres and road, for all vehicles. It does not affect CARLA's car.
  void set_friction(double friction);

  /// Holds a light in this state, whatever its cycle does.
  void hold_light(SignalId light, LightState state);
  /// Sets a light's state until its cycle next switches it, as CARLA does. A held light stays held, in the
  /// new state.
  void set_light(SignalId light, LightState state);
  /// Pauses or resumes all light cycles.
  void freeze_lights(bool frozen) { lights_frozen_ = frozen; }
  /// Restarts the cycle that this light belongs to, from its first phase.
  void restart_cycle(SignalId light);
  /// The stage durations of this light's phase. New durations also apply to the current stage.
  LightTimes light_times(SignalId light) const;
  void set_light_times(SignalId light, const LightTimes& times);
  /// Seconds since the current green, yellow or red stage began, or 0 while another light's phase is active.
  double time_in_stage(SignalId light) const;
  /// Seconds until a light next changes; infinity if it is held or the cycles are frozen.
  double time_to_change(SignalId light) const;
  /// The junction that this light's cycle controls, if any.
  std::optional<JunctionId> junction_of(SignalId light) const;

  /// Turns on a vehicle's lane-invasion sensor. Collisions are always reported.
  void watch_lane_invasions(ActorId vehicle);

  /// Queues an event for the next tick's Frame.
  void report(Event event);
  /// Moves the queued events into the current Frame. Call it before the first tick to put them in Frame 0.
  void publish();

  /// Advances one step. Throws InputError, naming the tick and the actor, if an actor's pose is no longer
  /// finite. The first Frame of a contact shows the velocities before the impulse.
  void tick();

  /// An actor's position on the map: on a driving lane for a vehicle, and on a lane of any type otherwise.
  const LanePosition& lane_position(ActorId actor) const {
    if (lane_caches_[index_of(actor)].stale) find_lane(actor);
    return lane_caches_[index_of(actor)].lane;
  }
  /// Settles which of several overlapping roads carries a vehicle: the one that has this waypoint, which must
  /// be under the vehicle. The vehicle takes that road's height with the next tick.
  void choose_surface(ActorId actor, Waypoint near);
  /// The speed limit in m/s, from `posted_limits` and the map's record. It is infinite where there is none.
  double legal_speed(ActorId vehicle) const;
  /// The limit that agents are told: `legal_speed`, or 130 km/h where there is none.
  double speed_limit(ActorId vehicle) const;
  /// From the speed signs that the vehicle has passed, or must have passed to reach the place where it
  /// spawned. With the quirk `limits_from_signs`, only signs that it has really passed count.
  const PostedLimits& posted_limits(ActorId vehicle) const;
  /// From now on the vehicle has no speed limit where neither a sign nor the map gives one.
  void lift_default_limit(ActorId vehicle);
  double mass(ActorId actor) const;
  /// A spatial index of the origins of all present actors. Each item is an ActorId.
  const PointGrid& neighbours() const { return neighbours_; }
  /// A vehicle's model, the state of its engine and pedals, and the slope under it.
  const Drive& drive(ActorId vehicle) const { return drives_[index_of(vehicle)]; }
  /// The light, stop sign or yield sign whose trigger volume the vehicle overlaps, if any.
  std::optional<SignalId> signal_at(ActorId vehicle) const;
  /// The state of the signal from `signal_at`: a light's own state, or red at a sign until the junction is
  /// clear. Green if the vehicle is at no signal.
  LightState signal_state(ActorId vehicle) const;

 private:
  struct Body;
  struct Checkpoint;
  struct CollisionScratch;
  struct Contact;
  struct InvasionSensor;
  struct Light;
  struct LightCycle;
  struct LightPlan;
  struct StaticGeometry;

  World(const Map& map, const WorldOptions& options, std::shared_ptr<const StaticGeometry> static_geometry,
        const LightPlan& light_plan);

  void start_frame();
  void update_lights();
  void step_vehicle_models();
  void move_bodies();
  void follow_ground();
  void index_neighbours();
  void resolve_collisions();
  void update_signals();
  void sense_lane_invasions();

  ActorId add(ActorInfo info, const ActorState& state, std::shared_ptr<const VehicleModel> model);
  ActorId add_on_ground(std::string name, const Blueprint& blueprint, const Pose& pose, double speed);
  void bring_back(ActorId actor);
  void park(ActorId vehicle, double speed);
  void loosen(ActorId prop);
  void retime_lights(double old_step);
  void apply_cycle(const LightCycle& cycle);
  void set_drive_speed(ActorId vehicle, double speed);
  void require_light(SignalId signal) const;
  std::size_t cycle_of(SignalId light) const;
  void step_vehicle_models(double seconds);
  void move_bodies(double seconds);
  void integrate_vehicle(ActorId vehicle, double seconds);
  void integrate_skid(ActorId vehicle, double braking, double seconds);
  void integrate_walker(ActorId walker, double seconds);
  void integrate_prop(ActorId prop, double seconds);
  void apply_placement(ActorId actor, double seconds);
  void follow_ground(ActorId actor);
  void find_lane(ActorId actor) const;
  void snap_to_ground(ActorId actor);
  void save_checkpoint();
  void repeat_in_substeps();
  void place_along_paths(double fraction);
  void update_broad_phase(double seconds);
  void rebuild_broad_phase();
  bool find_colliders(double seconds);
  bool may_have_touched(ActorId actor, ActorId other) const;
  bool may_have_touched_map(ActorId actor);
  void solve_contacts(double seconds);
  void record_intangible_contacts();
  RigidBody rigid_body(ActorId actor, double seconds) const;
  void record_contact(const Contact& contact);
  bool starts_contact(const Contact& contact);
  void report_contacts();
  void apply_push(ActorId actor, Vec2 displacement, Vec2 velocity_change);
  void update_triggers(ActorId vehicle);
  bool junction_is_clear(ActorId vehicle, const Trigger& sign) const;
  Body& checked_body(ActorId actor, std::optional<ActorKind> kind = {});
  Body& take_over(ActorId actor, std::optional<ActorKind> kind = {});

  const Map* map_;
  WorldOptions options_;
  std::shared_ptr<const StaticGeometry> static_geometry_;
  Frame frame_;
  AppearanceState appearance_;
  std::int64_t step_since_tick_ = 0;  ///< The tick and the time at which the step last changed.
  double step_since_time_ = 0;
  std::vector<Event> reported_;
  std::vector<Light> lights_;  ///< Indexed by SignalId.
  std::vector<LightCycle> cycles_;
  std::int64_t light_clock_ = 0;  ///< Counts the ticks during which the lights were not frozen.
  std::int64_t next_switch_ = 0;  ///< The value of `light_clock_` at which a light next changes.
  bool lights_frozen_ = false;
  std::vector<InvasionSensor> invasion_sensors_;
  PointGrid neighbours_;
  double largest_radius_ = 0;  ///< The largest bounding radius of any actor added so far.
  /// Broad-phase pairs (a Verlet list), rebuilt when an actor has moved further than its margin.
  std::vector<std::pair<ActorId, ActorId>> broad_phase_pairs_;
  bool broad_phase_stale_ = true;
  std::vector<Contact> recent_contacts_;  ///< The latest contact of each pair that has touched of late.

  // Indexed by ActorId.
  std::vector<Body> bodies_;
  std::vector<Drive> drives_;
  /// An actor's last known lane position. A kinematic walker needs no ground height, so its position is
  /// updated only on demand.
  struct LaneCache {
    LanePosition lane;
    bool stale = false;
  };
  mutable std::vector<LaneCache> lane_caches_;

  // Scratch space, reused by every tick.
  std::vector<Drive*> driven_;
  std::vector<ActorId> moved_;
  std::vector<PointGrid::Entry> origins_;
  std::vector<Contact> contacts_;
  ValuePtr<CollisionScratch> scratch_;  ///< Made by the first tick.
};

}  // namespace roadtest
