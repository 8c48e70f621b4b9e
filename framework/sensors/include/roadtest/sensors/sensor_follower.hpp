#pragma once

#include <optional>
#include <string>
#include <utility>

#include "roadtest/sensors/sensor_rig.hpp"

namespace roadtest {

/// Keeps the sensor that one parent has under one name in a rig, as the Frames' events say. Whoever follows
/// the same events gets the same readings. Each call takes the same rig, or a copy of it.
///
///     follower.follow(frame, rig);
///     rig.observe(frame);
class SensorFollower {
 public:
  SensorFollower(std::optional<ActorId> parent, std::string name)
      : parent_(parent), sensor_{.spec = {.name = std::move(name)}} {}

  /// Applies the Frame's SensorAttached and SensorDetached events for this sensor, in order. Throws as
  /// `attach` does.
  void follow(const Frame& frame, SensorRig& rig);

  /// If `sensor` differs from the attached one at most in its mount, that one moves and keeps its clock.
  /// Otherwise `sensor` takes its place and starts anew. Throws InputError as `SensorRig::attach` does.
  void attach(const SensorAttached& sensor, SensorRig& rig);
  void detach(SensorRig& rig);

  /// Empty while the sensor is not attached.
  std::optional<SensorId> id() const { return id_; }
  /// As it was last attached.
  const SensorAttached& sensor() const { return sensor_; }

 private:
  std::optional<ActorId> parent_;
  SensorAttached sensor_;
  std::optional<SensorId> id_;
};

}  // namespace roadtest
