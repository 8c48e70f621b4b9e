#include "rays/triangle.hpp"

#include <cmath>

namespace roadtest::rays {
namespace {

/// A sphere whose centre leaves the origin.
struct MovingSphere {
  Vec3 direction;
  double radius;
};

/// The first time from 0 on at which `start + velocity * time` is within `radius` of the origin.
double time_to_ball(Vec3 start, Vec3 velocity, double radius) {
  const double excess = dot(start, start) - radius * radius;
  if (excess <= 0) return 0;
  const double closing = -dot(start, velocity);
  const double discriminant = closing * closing - dot(velocity, velocity) * excess;
  if (closing <= 0 || discriminant < 0) return infinity;
  return excess / (closing + std::sqrt(discriminant));
}

/// The contact with an edge between its ends.
double distance_to_edge(const MovingSphere& sphere, Vec3 from, Vec3 to) {
  const Vec3 axis = normalized(to - from);
  const auto across = [&](Vec3 v) { return v - axis * dot(v, axis); };
  const double distance = time_to_ball(across(-from), across(sphere.direction), sphere.radius);
  if (distance == infinity) return infinity;
  const Vec3 centre = sphere.direction * distance;
  if (dot(centre - from, axis) < 0 || dot(centre - to, axis) > 0) return infinity;
  return distance;
}

/// Infinite for a miss.
double distance_to_triangle(const MovingSphere& sphere, const Corners& corners) {
  const auto [direction, radius] = sphere;
  const Vec3 normal = normalized(area_normal(corners));
  const double height = -dot(normal, corners[0]);
  const double descent = -dot(normal, direction);
  if (height < 0 || (height > radius && descent <= 0)) return infinity;

  const double to_plane = height > radius ? (height - radius) / descent : 0;
  bool is_over_face = true;
  double to_rim = infinity;
  for (std::size_t i = 0; i < corners.size(); ++i) {
    const Vec3 from = corners[i];
    const Vec3 to = corners[(i + 1) % corners.size()];
    is_over_face = is_over_face && dot(cross(to - from, direction * to_plane - from), normal) >= 0;
    to_rim = std::min({to_rim, time_to_ball(-from, direction, radius), distance_to_edge(sphere, from, to)});
  }
  return is_over_face ? to_plane : to_rim;
}

double taxicab_length(Vec3 v) { return std::abs(v.x) + std::abs(v.y) + std::abs(v.z); }

/// A ray hits if it lies within the three planes through the origin and the edges. Each plane is widened by
/// more than its rounding error, so that neighbours overlap by some picometres and leave no crack.
void intersect_rays(const Bundle& bundle, const Corners& corners, TriangleId id, NearestHits& hits) {
  const auto& [a, b, c] = corners;
  const Vec3 normal = area_normal(corners);
  const double volume = dot(a, normal);
  if (volume >= 0) return;
  const double size = taxicab_length(b - a) + taxicab_length(c - a);
  const double reach = taxicab_length(a) + size;
  if (-volume < 0x1p-40 * reach * taxicab_length(normal)) return;  // The origin lies in the triangle's plane.
  const double slack = 0x1p-46 * reach * size;

  const std::array planes{cross(a, b - a), cross(b, c - b), cross(c, a - c)};
  std::array<double, Bundle::capacity> outside;
  for (std::size_t ray = 0; ray < bundle.size; ++ray) {
    const Vec3 direction = bundle.direction(ray);
    outside[ray] =
        std::max({dot(direction, planes[0]), dot(direction, planes[1]), dot(direction, planes[2])});
  }
  for (std::size_t ray = 0; ray < bundle.size; ++ray) {
    if (outside[ray] > slack) continue;
    if (const double approach = dot(bundle.direction(ray), normal); approach < 0)
      hits.offer(ray, volume / approach, id);
  }
}

}  // namespace

void intersect(const Bundle& bundle, const Corners& corners, TriangleId id, NearestHits& hits) {
  if (bundle.radius == 0) return intersect_rays(bundle, corners, id, hits);
  for (std::size_t ray = 0; ray < bundle.size; ++ray)
    hits.offer(ray, distance_to_triangle({bundle.direction(ray), bundle.radius}, corners), id);
}

}  // namespace roadtest::rays
