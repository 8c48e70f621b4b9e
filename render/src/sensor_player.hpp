#pragma once

#include <optional>

#include "roadtest/sensors/sensor_follower.hpp"

namespace roadtest::render {

/// Takes one sensor through stored Frames, as its run did. The town must outlive it.
class SensorPlayer {
 public:
  /// A sensor that `is_carried` follows the events that have its name. Any other starts at once.
  SensorPlayer(const TownView& town, ActorId actor, const SensorAttached& sensor, bool is_carried);

  /// Call it for each Frame. Returns true if a reading is due. Throws InputError for a sensor that is not
  /// valid.
  bool observe(const Frame& frame);
  /// The reading that is due in the Frame that was last observed. Null if an obstacle sensor touched nothing.
  const Reading* read(const Frame& frame, const AppearanceState& appearance);
  /// As its latest event has it.
  const SensorAttached& sensor() const { return follower_.sensor(); }
  bool is_attached() const { return follower_.id().has_value(); }

 private:
  SensorRig rig_;
  ActorId actor_;
  SensorFollower follower_;
  std::optional<SensorAttached> added_;  ///< The sensor, unless it is carried.
};

}  // namespace roadtest::render
