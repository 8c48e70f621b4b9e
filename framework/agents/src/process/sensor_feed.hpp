#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "roadtest/sensors/sensor_rig.hpp"
#include "roadtest/world/world.hpp"
#include "shared_memory.hpp"

namespace roadtest::process {

/// Gives a driver program the readings of its vehicle's sensors: pixels, points and detections in shared
/// memory, and the rest as JSON. docs/own-agent.md specifies both.
class SensorFeed {
 public:
  /// Takes the sensors that the vehicle has now. The town must outlive the feed.
  SensorFeed(const TownView& town, const World& world, ActorId vehicle);

  /// Call it once for each Frame, whether or not the program is asked.
  void observe(const Frame& frame);

  /// Takes the readings that are due, and returns the members `sensor_memory` and `sensors` of the program's
  /// line, each after a comma. The view lasts until the next call.
  std::string_view read(const World& world);

 private:
  /// A sensor, and the part of the memory that is its own.
  struct Slot {
    SensorAttached sensor;
    SensorId id;
    std::size_t offset;
  };

  /// Attaches the sensors, and returns the size of the memory that they need.
  std::size_t attach_all(const std::vector<SensorAttached>& sensors);

  ActorId vehicle_;
  SensorRig rig_;
  std::vector<Slot> slots_;
  SharedMemory memory_;
  std::string text_;
};

}  // namespace roadtest::process
