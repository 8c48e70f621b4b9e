#pragma once

#include "camera/simd.hpp"
#include "roadtest/model/weather.hpp"

namespace roadtest::camera {

/// The light, the air and the water that a Weather gives. The figures are chosen by eye.
struct Atmosphere {
  Atmosphere(const Weather& weather, double time);

  Vec3 sun;  ///< A unit vector toward the sun, but high enough for shadows of a bounded length.
  Float3 sun_in_sky;
  bool has_sun = false;
  bool dark = false;  ///< Whether lamps and windows light the scene.
  Rgb sunlight;
  Rgb skylight;     ///< On a face that points up.
  Rgb groundlight;  ///< On a face that points down.

  Rgb zenith;
  Rgb horizon;
  Rgb glow;  ///< Round the sun.
  Rgb cloud;
  float cloud_cover = 0;
  Float3 cloud_drift;  ///< In texels of the noise.

  float haze = 0;  ///< Extinction per metre, like `fog`.
  float fog = 0;
  float fog_start = 0;
  float fog_thinning = 0;  ///< Per metre of height.
  Rgb fog_colour;
  Rgb fog_glow;

  float wetness = 0;  ///< These four are from 0 to 1.
  float puddles = 0;
  float rain = 0;
  float wind = 0;
};

}  // namespace roadtest::camera
