#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>

#include "roadtest/sensors/mesh.hpp"

namespace roadtest::rays {

/// A packet of rays from one origin, which traverse a tree together.
struct Bundle {
  static constexpr std::size_t capacity = 16;

  explicit Bundle(Vec3 from, double sphere_radius = 0) : origin(from), radius(sphere_radius) {}

  void add(Vec3 direction) {
    x[size] = direction.x;
    y[size] = direction.y;
    z[size++] = direction.z;
    spread.include(direction);
  }
  Vec3 direction(std::size_t ray) const { return {x[ray], y[ray], z[ray]}; }

  Vec3 origin;
  double radius;  ///< Above 0, each ray is the path of a sphere's centre.
  std::size_t size = 0;
  std::array<double, capacity> x, y, z;  ///< The unit directions.
  Aabb spread;                           ///< Of the directions.
};

/// A triangle of a Scene. Ids are ordered as the Scene is.
struct TriangleId {
  std::uint32_t source =
      std::numeric_limits<std::uint32_t>::max();  ///< A layer or an instance; at first none.
  std::uint32_t index = 0;

  auto operator<=>(const TriangleId&) const = default;
};

/// The nearest hit so far of each ray of a Bundle.
struct NearestHits {
  explicit NearestHits(double range) : furthest(std::min(range, std::numeric_limits<double>::max())) {
    distances.fill(furthest);
  }

  void offer(std::size_t ray, double distance, TriangleId triangle) {
    if (distance < distances[ray] || (distance == distances[ray] && triangle < triangles[ray])) {
      distances[ray] = distance;
      triangles[ray] = triangle;
    }
  }

  double furthest;  ///< No ray's distance is larger.
  std::array<double, Bundle::capacity> distances;
  std::array<TriangleId, Bundle::capacity> triangles;
};

}  // namespace roadtest::rays
