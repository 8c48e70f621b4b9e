#pragma once

#include "roadtest/base/random.hpp"
#include "roadtest/sensors/reading.hpp"
#include "roadtest/sensors/scene.hpp"

namespace roadtest::rays {

/// The rays that a radar casts in a tick of `step` seconds: a whole number, which may be huge.
double rays_per_tick(const RadarOptions& options, double step);

struct RadarBeam {
  RadarOptions options;
  Transform pose;
  Vec3 velocity;  ///< The radar's own.
  double step = 0;
};

/// Overwrites `found`.
void scan(const Scene& scene, const RadarBeam& beam, Random random, RadarScan& found);

}  // namespace roadtest::rays
