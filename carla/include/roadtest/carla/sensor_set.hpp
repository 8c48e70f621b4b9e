#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "roadtest/sensors/sensor_follower.hpp"
#include "roadtest/world/world.hpp"

namespace roadtest::carla {

/// The sensors that one client of a world sees: those that it spawned, and those that the scenario or another
/// client attached. A reading is taken only when it is asked for, and shows the Frame as it was observed.
///
/// One thread may `read` while another calls any method.
class SensorSet {
 public:
  using Key = std::size_t;                ///< Never reused.
  using Parent = std::optional<ActorId>;  ///< Empty for a sensor that stands free.

  struct Sensor {
    SensorAttached attached;
    Parent parent;
    bool is_own = false;       ///< This client spawned it.
    bool has_started = false;  ///< A Frame has been observed since it was attached.
  };

  explicit SensorSet(const TownView& town) : town_(&town) {}
  SensorSet(const SensorSet& other);
  SensorSet& operator=(const SensorSet&) = delete;

  /// Adds a sensor, under a name that no other on that parent has. With a parent, it is reported to the
  /// world. Throws InputError as `validate` does for that parent's sensors.
  Key spawn(World& world, SensorAttached sensor, Parent parent);
  /// Moves a sensor from the next Frame on. Throws InputError for one that was destroyed.
  void move(World& world, Key key, const Mount& mount);
  void destroy(World& world, Key key);
  /// Restarts this client's sensors at a new time step. Throws InputError, and changes nothing, if that takes
  /// one past a limit.
  void set_step(World& world, double step);
  /// Takes a sensor out of this set, and leaves it on its parent.
  void forget(Key key);

  /// Adds the sensors that others have attached so far. Call it first, or not at all.
  void discover(const World& world);
  /// Call it for each Frame, once that is complete. A second call in one tick does nothing.
  void observe(const World& world);
  /// For each key, the sensor's reading, if it has one in this tick.
  std::vector<std::optional<Reading>> read(std::span<const Key> keys);

  const std::map<Key, Sensor>& sensors() const { return state_.sensors; }
  /// The tick that was last observed; -1 at first.
  std::int64_t observed_tick() const { return state_.observed_tick; }
  /// Changes when another client or the scenario attaches, moves or detaches a sensor.
  std::size_t revision() const { return state_.revision; }
  bool has_given_rgb_image() const { return state_.has_given_rgb_image; }

 private:
  using Address = std::pair<Parent, std::string>;  ///< A sensor's parent and name.

  struct State {
    std::map<Key, Sensor> sensors;
    Key next_key = 0;
    std::size_t revision = 0;
    std::int64_t observed_tick = -1;
    bool has_given_rgb_image = false;
    std::set<Address> forgotten;
    std::set<Address> destroyed;     ///< Since the last Frame, so the world still lists them.
    std::vector<Event> free_events;  ///< Since the last Frame, of sensors that stand free. No trace has them.

    // A world with no sensor never touches these.
    std::map<Address, SensorFollower> followers;
    std::map<Parent, SensorRig> rigs;  ///< One for each parent, since a rig's limits are those of one actor.
    Frame frame;                       ///< A copy, because a client may spawn and destroy before it reads.
    AppearanceState appearance;
  };

  std::map<Key, Sensor>::iterator find(const Address& address);
  std::vector<SensorSpec> specs_on(const World& world, Parent parent) const;
  void report(World& world, Event event);
  void follow(const Event& event, std::set<Address>& changed);
  void attach(const Address& address, const SensorAttached& sensor);
  void detach(const Address& address);
  void reconcile(const Address& address);
  std::optional<SensorId> id_in_rig(const Sensor& sensor) const;
  const Reading* reading_of(Key key) const;

  const TownView* town_;
  mutable std::mutex mutex_;
  State state_;
};

}  // namespace roadtest::carla
