#pragma once

#include "roadtest/geometry/angle.hpp"
#include "roadtest/sensors/camera.hpp"

namespace roadtest::camera {

/// A pinhole camera at its place in the world.
struct View {
  Transform pose;
  int width = 0;
  int height = 0;
  double focal_length = 0;  ///< In pixels.
  VectorWidth vectors;

  View(const CameraOptions& options, const Transform& at, VectorWidth vector_width)
      : pose(at), width(options.width), height(options.height), vectors(vector_width) {
    const Vec2 half = direction(options.fov / 2);
    focal_length = width / 2.0 * half.x / half.y;
  }

  /// Where the optical axis meets the image.
  Vec2 centre() const { return {(width - 1) / 2.0, (height - 1) / 2.0}; }

  /// The direction of a pixel's ray in the world, scaled to a planar depth of 1.
  Vec3 ray(double x, double y) const {
    return pose.direction_to_parent({1, (x - centre().x) / focal_length, (centre().y - y) / focal_length});
  }
};

}  // namespace roadtest::camera
