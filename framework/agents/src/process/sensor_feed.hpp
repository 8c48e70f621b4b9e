#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "roadtest/sensors/sensor_follower.hpp"
#include "roadtest/world/world.hpp"
#include "shared_memory.hpp"

namespace roadtest::process {

/// Gives a driver program the readings of its vehicle's sensors: pixels, points and detections in shared
/// memory, and the rest as JSON. docs/own-agent.md specifies both.
class SensorFeed {
 public:
  /// Takes the sensors that the vehicle has now. The town must outlive the feed.
  SensorFeed(const TownView& town, const World& world, ActorId vehicle);

  /// Call it once for each Frame, before anything changes the world, whether or not the program is asked.
  void observe(const World& world);

  /// Takes the readings that are due in the Frame that was last observed, and returns the members
  /// `sensor_memory` and `sensors` of the program's line, each after a comma. The view lasts until the next
  /// call.
  std::string_view read();

 private:
  /// A sensor, and the part of the memory that is its own.
  struct Slot {
    SensorFollower follower;
    std::size_t offset;
    std::size_t size;
  };

  /// Attaches the sensors, and returns the size of the memory that they need.
  std::size_t attach_all(ActorId vehicle, const std::vector<SensorAttached>& sensors);

  SensorRig rig_;
  std::vector<Slot> slots_;
  SharedMemory memory_;
  Frame frame_;  ///< A copy, because actions change the world before the program is asked.
  AppearanceState appearance_;
  std::string text_;
};

}  // namespace roadtest::process
