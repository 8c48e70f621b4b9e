#pragma once

#include "roadtest/base/random.hpp"
#include "roadtest/sensors/reading.hpp"
#include "roadtest/sensors/scene.hpp"

namespace roadtest {

/// The rays that a radar casts in a tick of `step` seconds: a whole number, which may be huge.
double rays_per_tick(const RadarOptions& options, double step);

struct RadarBeam {
  RadarOptions options;
  Transform pose;
  Vec3 velocity;  ///< The radar's own.
  double step = 0;
};

/// Casts CARLA's random pattern and overwrites `found`. The options must be within the limits that `validate`
/// checks.
void scan_radar(const Scene& scene, const RadarBeam& beam, Random random, RadarScan& found);

}  // namespace roadtest
