#pragma once

#include <cstdint>

namespace roadtest::recorder {

/// The kinds of packet in CARLA's recordings that roadtest reads or writes.
enum class PacketId : std::uint8_t {
  frame_start = 0,
  frame_end = 1,
  added = 2,
  removed = 3,
  parents = 4,
  collisions = 5,
  poses = 6,
  lights = 7,
  controls = 8,
  walker_controls = 9,
  vehicle_lamps = 10,
  velocities = 12,
  extents = 13,
  physics = 15,
  timings = 16,
  trigger_boxes = 17,
};

}  // namespace roadtest::recorder
