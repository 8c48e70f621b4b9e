#pragma once

#include <optional>

#include "motion.hpp"

namespace roadtest {

/// Ground on which a vehicle should not be.
enum class WrongGround {
  off_roadway,
  oncoming,  ///< Driving lanes outside junctions whose traffic comes toward the vehicle.
  sidewalk,  ///< Where no roadway covers it.
};

/// Measures how much of one vehicle's footprint is on the wrong ground.
class Footprint {
 public:
  /// From 0 to 1. Call it for each Frame. While the footprint is clear of that ground, the
  /// answer goes on below 0: minus the room to its side, in widths of the vehicle. Nothing when it is clear
  /// and that room is not known.
  std::optional<double> share_on(WrongGround ground, const Map& map, const Frame& frame, ActorId vehicle);

 private:
  std::optional<LanePosition> position_;
};

}  // namespace roadtest
