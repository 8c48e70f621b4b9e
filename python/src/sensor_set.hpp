#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "roadtest/sensors/sensor_rig.hpp"
#include "roadtest/world/world.hpp"

namespace roadtest::python {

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
    std::optional<SensorId> in_rig{};  ///< Empty until a Frame has been observed.
    bool has_had_event = false;        ///< An observed Frame had its SensorAttached event.
    bool has_moved = false;            ///< Since the last observed Frame.
    std::string refusal{};             ///< Why the rig has no room for another client's sensor.
  };

  explicit SensorSet(const TownView& town) : town_(&town) {}
  SensorSet(const SensorSet&) = delete;
  /// Both sets must be of the same town.
  SensorSet& operator=(const SensorSet& other);

  /// Adds a sensor, under a name that no other on that parent has. With a parent, it is reported to the
  /// world. Throws InputError as `validate` does for that parent's sensors.
  Key spawn(World& world, SensorAttached sensor, Parent parent);
  /// Moves a sensor from the next Frame on. Throws InputError for one that was destroyed.
  void move(World& world, Key key, const Mount& mount);
  void destroy(Key key);

  /// Adds the sensors that others have attached. `observe` does so too.
  void discover(const World& world);
  /// Call it for each Frame, once that is complete. A second call in one tick does nothing.
  void observe(const World& world);
  /// For each key, the sensor's reading, if it has one in this tick.
  std::vector<std::optional<Reading>> read(std::span<const Key> keys);

  const std::map<Key, Sensor>& sensors() const { return state_.sensors; }
  /// The tick that was last observed; -1 at first.
  std::int64_t observed_tick() const { return state_.observed_tick; }
  /// Counts the sensors that others have attached.
  std::size_t revision() const { return state_.revision; }

 private:
  struct State {
    std::map<Key, Sensor> sensors;
    Key next_key = 0;
    std::size_t revision = 0;
    std::int64_t observed_tick = -1;
    /// By parent and name. No event detaches a sensor, so `discover` must know which ones to pass over.
    std::map<std::pair<ActorId, std::string>, SensorAttached> destroyed;

    // A world with no sensor never touches these.
    std::map<Parent, SensorRig> rigs;  ///< One for each parent, since a rig's limits are those of one actor.
    Frame frame;                       ///< A copy, because a client may spawn and destroy before it reads.
    AppearanceState appearance;
  };

  Sensor* find(Parent parent, const std::string& name);
  Key add(const SensorAttached& sensor, Parent parent);
  void adopt(const SensorAttached& attached, ActorId parent);
  void start(Sensor& sensor);
  void stop(Sensor& sensor);
  const Reading* reading_of(Key key) const;

  const TownView* town_;
  mutable std::mutex mutex_;
  State state_;
};

}  // namespace roadtest::python
