#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "roadtest/carla/actor.hpp"
#include "roadtest/runner/actor_manager.hpp"

namespace roadtest::carla {

/// Thrown for something that CARLA does and roadtest cannot.
class Unsupported : public InputError {
 public:
  using InputError::InputError;
};

/// Thrown for what CARLA refuses too: an order to an actor that is gone or of another kind, or a spawn where
/// there is no room.
class Refused : public InputError {
 public:
  using InputError::InputError;
};

/// Where an actor is and how it moves, in the world's axes.
struct Kinematics {
  Mount transform;
  Vec3 velocity{};
  Vec3 acceleration{};
  double yaw_rate = 0;
};

struct VehicleStatus {
  VehicleControl control;  ///< The last one applied, with the gear that is engaged.
  double speed_limit = 0;
  LightState light_state = LightState::green;  ///< Also red at a stop sign, until the junction is clear.
  Id light = 0;                                ///< The light whose trigger the vehicle is in.
};

struct LightStatus {
  LightState state = LightState::off;
  LightTimes times;
  double elapsed = 0;
  bool is_frozen = false;  ///< A light that the scenario holds counts as frozen.
};

struct CollisionEvent {
  Id other = 0;  ///< 0 for one of the map's objects.
  Vec3 impulse;  ///< On the sensor's parent.
};

/// Where an episode's ids start. CARLA never gives an id twice, and its clients rely on that.
struct FirstIds {
  Id body = 1;
  Id bodiless = first_bodiless_id;
};

/// A run as CARLA's API shows it: actors with ids and blueprints, attachments, lights and signs as actors,
/// and sensors. Each method throws InputError for what cannot be done, such as an order to a destroyed actor.
///
///     episode.prepare_tick();
///     run.step();
///     episode.observe();
class Episode {
 public:
  /// An agent is under test, so it cannot change its scenario's weather, or sensors that it did not spawn.
  enum class Client : std::uint8_t { script, agent };

  /// The manager must outlive the episode.
  explicit Episode(ActorManager& actors, Client client = Client::script, FirstIds first_ids = {});
  /// Goes on from `original` in a copy of its run.
  Episode(const Episode& original, ActorManager& copied);

  ActorManager& manager() const { return *manager_; }
  World& world() const { return manager_->world(); }
  const Town& town() const { return *manager_->scenario().town; }

  /// Runs the Ackermann controllers and the friction triggers, and ends the controls that are not sticky.
  void prepare_tick();
  /// Call it for each Frame, once that is complete. A second call in one tick only calls `adopt`.
  void observe();
  /// Takes in the bodies and sensors that the scenario or another client has added or removed.
  void adopt();
  /// Changes the time step. Only for a run that has no scenario of its own.
  void set_step(double step);
  /// What was accepted but has no effect, since the last call.
  std::vector<std::string> take_warnings() { return std::exchange(warnings_, {}); }

  // Actors, in episode.cpp and spawning.cpp.

  /// Null if there never was such an actor, or if it was destroyed and is no body. Valid until the next
  /// spawn.
  const Actor* find(Id id) const;
  /// Throws InputError unless the actor is alive.
  const Actor& actor(Id id) const;
  /// Every body so far, destroyed ones too, by ActorId.
  std::span<const Actor> bodies() const { return bodies_; }
  /// Visits the living actors in order of their ids.
  template <class Visit>
  void for_each_actor(const Visit& visit) const {
    for (const Actor& body : bodies_) {
      if (body.is_alive) visit(body);
    }
    for (const auto& [id, other] : others_) visit(other);
  }
  /// Bodies have consecutive ids, which instance images and semantic lidars show too.
  Id id_of(ActorId body) const { return first_ids_.body + static_cast<Id>(body); }
  /// For the next episode.
  FirstIds unused_ids() const;
  Id spectator() const { return first_ids_.bodiless; }

  /// A body stands on the ground at once, unless it is put far under the map.
  Id spawn(const Description& description, const Mount& at, Id parent = 0,
           Attachment attachment = Attachment::rigid);
  /// Returns false if the actor is not alive, or is the map's own.
  bool destroy(Id id);
  Kinematics kinematics(const Actor& actor) const;
  /// For an attached actor, the transform is in its parent's axes. A body moves with the next tick.
  void set_transform(Id id, const Mount& to);
  void set_location(Id id, Vec3 to);

  // Bodies, in bodies.cpp.

  /// A vehicle takes only the component along its heading.
  void set_velocity(Id id, Vec3 velocity);
  /// Turns a vehicle about z during the next tick.
  void set_angular_velocity(Id id, Vec3 degrees_per_second);
  /// In N s. At a `point` in the world's axes, it also turns a vehicle.
  void add_impulse(Id id, Vec3 impulse, std::optional<Vec3> point = {});
  /// In N. A force or a torque acts for one tick.
  void add_force(Id id, Vec3 force, std::optional<Vec3> point = {});
  /// CARLA hands these to Unreal unconverted, so their units are kg cm² deg/s and kg cm² deg/s².
  void add_angular_impulse(Id id, Vec3 impulse);
  void add_torque(Id id, Vec3 torque);
  void set_simulate_physics(Id id, bool enabled);
  /// A walker stays solid, so that a car which hits one under a controller does not go unnoticed.
  void set_collisions(Id id, bool enabled);
  void apply_control(Id walker, const WalkerControl& control);
  /// Puts a walker's feet at `at`, as the client's own crowd does on each tick.
  void set_walker_state(Id walker, const Mount& at, double speed);

  // Vehicles, in vehicles.cpp and lamps.cpp.

  void apply_control(Id vehicle, const VehicleControl& control);
  void apply_control(Id vehicle, const AckermannControl& control);
  const AckermannSettings& ackermann_settings(Id vehicle) const;
  void set_ackermann_settings(Id vehicle, const AckermannSettings& settings);
  /// In the vehicle's own axes, of which only x counts. `std::nullopt` gives the speed back to the pedals.
  void hold_velocity(Id vehicle, std::optional<Vec3> velocity);
  PhysicsControl physics_control(Id vehicle) const;
  void apply_physics_control(Id vehicle, const PhysicsControl& control);
  /// The last control that was applied, by whoever drives the vehicle, with the gear that is engaged.
  VehicleControl control_of(const Body& vehicle) const;
  VehicleStatus status_of_vehicle(const Actor& vehicle) const;
  /// In degrees, and the same for both front wheels. Wheels count from the front.
  double steer_angle(Id vehicle, std::size_t wheel) const;
  /// The lamps that anyone has switched on. Those that are still automatic do not count.
  LightFlags light_flags(Id vehicle) const;
  /// Cameras see the lamps from the next tick on.
  void set_light_flags(Id vehicle, LightFlags flags);

  // Traffic lights and the weather, in lights.cpp and episode.cpp.

  /// Throws InputError unless the actor is a traffic light.
  SignalId signal_of(Id light) const;
  LightStatus status_of_light(const Sign& light) const;
  /// The lights of the same junction, in order of their pole index.
  std::vector<Id> light_group(Id light) const;
  void reset_all_lights();
  const Weather& weather() const { return world().appearance().weather(); }
  /// Returns false if the scenario's weather stays instead.
  bool set_weather(const Weather& wanted);
  /// True if the scenario sets a weather, and this client has had Frames but no image that shows it. It does
  /// not touch the run, which may be ending.
  bool has_missed_weather() const;

  // Sensors, in sensors.cpp.

  const SensorSet& sensors() const { return sensors_; }
  /// For the GNSS receivers that are spawned from now on.
  void set_projection(GeoProjection projection) { projection_ = projection; }
  /// For each sensor, its reading in the Frame that was last observed, if it has one.
  std::vector<std::optional<Reading>> read(std::span<const Id> sensors);
  /// The keys for `read_keys`. An actor that gives no readings gets one that no sensor has.
  std::vector<SensorSet::Key> keys_of(std::span<const Id> sensors) const;
  /// Like `read`, by the sensors' keys. One thread may call it while another calls any method.
  std::vector<std::optional<Reading>> read_keys(std::span<const SensorSet::Key> keys) {
    return sensors_.read(keys);
  }
  /// What a collision sensor reports in the present Frame.
  std::vector<CollisionEvent> collisions(const Actor& sensor) const;

 private:
  /// The lamps that this client has switched in one tick, whose events are still queued in the world.
  struct QueuedLamps {
    std::int64_t tick = 0;
    std::map<ActorId, std::map<std::string, LampMode>> modes{};
  };

  Episode(const Episode&) = default;

  Actor& living(Id id) { return const_cast<Actor&>(actor(id)); }  // NOLINT(*-const-cast)
  const Body& body_of(Id id, std::optional<ActorKind> kind = {}) const;
  Body& body_of(Id id, std::optional<ActorKind> kind = {});
  Actor& add(Actor other);
  void add_signs();
  Id nearest_light(SignalId signal, Vec3 point) const;
  void adopt_bodies();
  void adopt_sensors();
  Id spawn_body(const Description& given, const Description& whole, const Mount& at);
  void attach_sensor(Actor& sensor, const Description& given);
  void move_body(Actor& actor, const Mount& to);
  void bring_back(Actor& actor);
  double about_vertical(Vec3 rotation);
  void set_yaw_rate(Id id, double yaw_rate);
  void spin(Id id, double impulse);
  void release_brakes(Body& vehicle);
  void drive(Body& vehicle, const VehicleControl& control);
  void yield_if_taken_over(Body& vehicle);
  void update_model(Body& vehicle, PhysicsControl physics);
  void apply_friction_triggers();
  std::map<std::string, LampMode> lamps_of(ActorId vehicle) const;
  std::vector<Actor*> sensors_on(Id id);
  const Actor* carrier_of(const Actor& actor) const;
  Transform on_carrier(const Actor& actor) const;
  Mount mount_on_carrier(const Actor& actor) const;
  void move_sensor(const Actor& sensor);
  void detach_sensor(Actor& sensor);
  bool is_protected(SensorSet::Key key) const;

  ActorManager* manager_;
  Client client_;
  std::vector<Actor> bodies_;
  std::map<Id, Actor> others_;
  FirstIds first_ids_;
  Id next_id_ = first_ids_.bodiless;
  std::size_t friction_triggers_ = 0;
  bool has_triggered_vehicles_ = false;
  SensorSet sensors_;
  std::size_t sensor_revision_ = 0;
  GeoProjection projection_ = GeoProjection::carla_0_9_16;
  QueuedLamps queued_lamps_;
  double observed_time_;
  bool scenario_sets_weather_;
  std::optional<bool> scenario_replays_weather_;  ///< Found when first needed.
  std::vector<std::string> warnings_;
};

}  // namespace roadtest::carla
