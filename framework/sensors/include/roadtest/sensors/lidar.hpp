#pragma once

#include <cstdint>

#include "roadtest/base/random.hpp"
#include "roadtest/sensors/reading.hpp"
#include "roadtest/sensors/scene.hpp"

namespace roadtest {

/// The rays that each channel casts in a tick of `step` seconds: a whole number, which may be huge.
double rays_per_channel(const LidarOptions& options, double step);

/// The part of a lidar's turn that one reading covers.
struct LidarSweep {
  LidarOptions options;
  Transform pose;
  double step = 0;
  std::int64_t index = 0;  ///< The number of readings that were due before this one.
};

/// Each casts CARLA's pattern and overwrites `cloud`. The options must be within the limits that `validate`
/// checks.
void scan_lidar(const Scene& scene, const LidarSweep& sweep, Random random, PointCloud<LidarPoint>& cloud);
void scan_lidar(const Scene& scene, const LidarSweep& sweep, PointCloud<SemanticLidarPoint>& cloud);

}  // namespace roadtest
