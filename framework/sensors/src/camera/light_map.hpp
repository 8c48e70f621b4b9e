#pragma once

#include <vector>

#include "roadtest/sensors/scene.hpp"

namespace roadtest::camera {

/// The light of street lamps and headlamps near one point, in plan view. These lamps cast no shadows.
class LightMap {
 public:
  static constexpr int side = 256;  ///< In texels.
  static constexpr double texel_metres = 0.75;

  void update(const Scene& scene, Vec3 focus);

  /// A point's texel coordinates. The texels at the border are dark.
  Vec2 texel_of(Vec2 point) const { return (point - corner_) / texel_metres; }
  const float* irradiance() const { return irradiance_.data(); }

 private:
  template <class Falloff>
  void add(Vec2 centre, double radius, const Falloff& falloff);
  void add_street_lamp(Vec3 lamp);
  void add_headlamps(const Instance& vehicle);

  Vec2 corner_;
  std::vector<float> irradiance_;
};

}  // namespace roadtest::camera
