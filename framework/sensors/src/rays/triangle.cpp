#include "rays/triangle.hpp"

namespace roadtest::rays {
namespace {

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
double distance_to_edge(const SphereTest& sphere, Vec3 from, Vec3 to) {
  const Vec3 axis = normalized(to - from);
  const auto across = [&](Vec3 v) { return v - axis * dot(v, axis); };
  const double distance = time_to_ball(across(-from), across(sphere.direction), sphere.radius);
  if (distance == infinity) return infinity;
  const Vec3 centre = sphere.direction * distance;
  if (dot(centre - from, axis) < 0 || dot(centre - to, axis) > 0) return infinity;
  return distance;
}

}  // namespace

double SphereTest::operator()(const Corners& corners) const {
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
    to_rim = std::min({to_rim, time_to_ball(-from, direction, radius), distance_to_edge(*this, from, to)});
  }
  return is_over_face ? to_plane : to_rim;
}

}  // namespace roadtest::rays
