#pragma once

#include <string>

#include "roadtest/sensors/reading.hpp"

namespace roadtest {

/// The text of a PLY file as CARLA's `save_to_disk` writes it: points in the sensor's axes, with four
/// decimals. The properties are `x`, `y`, `z` and `I`.
std::string encode_ply(const PointCloud<LidarPoint>& cloud);
/// The properties are `x`, `y`, `z`, `CosAngle`, `ObjIdx` and `ObjTag`.
std::string encode_ply(const PointCloud<SemanticLidarPoint>& cloud);
/// CARLA saves no radar. The properties are `x`, `y`, `z` and `velocity`.
std::string encode_ply(const RadarScan& scan);

}  // namespace roadtest
