#pragma once

#include <cstdint>
#include <optional>

#include "roadtest/model/lane_tracker.hpp"

namespace roadtest {

/// Ground on which a vehicle should not drive.
enum class WrongGround : std::uint8_t {
  off_roadway,
  oncoming,  ///< Driving lanes outside junctions whose traffic comes toward the vehicle.
  sidewalk,  ///< Sidewalk that no roadway lane overlaps.
};

/// The share of a vehicle's footprint that lies on `ground`, from 0 to 1. Oracles judge by this share, and a
/// process agent is told the same share.
double footprint_share(WrongGround ground, const Map& map, const Frame& frame, ActorId vehicle,
                       LaneTracker& lanes);

/// `footprint_share`, continued below 0 to give a margin: a footprint that is clear of `ground` gives minus
/// its lateral clearance, in vehicle widths, or nothing if that clearance is unknown.
std::optional<double> signed_footprint_share(WrongGround ground, const Map& map, const Frame& frame,
                                             ActorId vehicle, LaneTracker& lanes);

}  // namespace roadtest
