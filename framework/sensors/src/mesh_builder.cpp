#include "roadtest/sensors/mesh_builder.hpp"

#include <cassert>
#include <cmath>
#include <numeric>
#include <stdexcept>
#include <tuple>
#include <utility>

#include "roadtest/geometry/angle.hpp"

namespace roadtest {
namespace {

constexpr std::size_t triangles_per_chunk = 96;

Vec3 rounded_to(Vec3 point, double steps_per_metre) {
  const auto round = [&](double metres) {
    return std::floor(metres * steps_per_metre + 0.5) / steps_per_metre;
  };
  return {round(point.x), round(point.y), round(point.z)};
}

Vec3 mean_of(std::span<const Vec3> points) {
  return std::accumulate(points.begin(), points.end(), Vec3{}) / static_cast<double>(points.size());
}

/// The corners of a regular polygon, scaled along its two axes.
std::vector<Vec3> ring_round(Vec3 centre, Vec3 first_axis, Vec3 second_axis, int sides) {
  std::vector<Vec3> ring;
  for (int side = 0; side < sides; ++side) {
    const Vec2 way = direction(2 * pi * (side + 0.5) / sides);
    ring.push_back(centre + first_axis * way.x + second_axis * way.y);
  }
  return ring;
}

/// The corners of a box's bottom, and those of its top.
std::pair<std::array<Vec3, 4>, std::array<Vec3, 4>> rings_of_box(const Box& box) {
  const std::array<Vec2, 4> plan = corners(box);
  const auto ring = [&](double z) {
    return std::array{with_z(plan[0], z), with_z(plan[1], z), with_z(plan[2], z), with_z(plan[3], z)};
  };
  return {ring(box.centre.z - box.half_size.z), ring(box.centre.z + box.half_size.z)};
}

std::pair<std::vector<Vec3>, std::vector<Vec3>> rings_of_cylinder(Vec3 from, Vec3 to, double from_radius,
                                                                  double to_radius, int sides) {
  const Vec3 axis = normalized(to - from);
  const Vec3 first = normalized(cross(axis, std::abs(axis.z) < 0.9 ? Vec3{0, 0, 1} : Vec3{1, 0, 0}));
  const Vec3 second = cross(axis, first);
  return {ring_round(from, first * from_radius, second * from_radius, sides),
          ring_round(to, first * to_radius, second * to_radius, sides)};
}

struct Centroid {
  std::array<double, 3> position;
  std::uint32_t triangle;
};

/// Calls `leaf` for each cell of a k-d tree with median splits.
template <class Leaf>
void split_at_medians(std::span<Centroid> centroids, const Leaf& leaf) {
  if (centroids.size() <= triangles_per_chunk) return leaf(centroids);
  Aabb bounds;
  for (const auto& [position, triangle] : centroids) bounds.include({position[0], position[1], position[2]});
  const Vec3 size = bounds.half_size();
  const std::size_t axis = size.x >= std::max(size.y, size.z) ? 0 : size.y >= size.z ? 1 : 2;
  const std::size_t half = centroids.size() / 2;
  // Equal positions go by their index, so that the halves do not depend on the standard library.
  std::ranges::nth_element(centroids, centroids.begin() + static_cast<std::ptrdiff_t>(half), {},
                           [&](const Centroid& c) { return std::pair(c.position[axis], c.triangle); });
  split_at_medians(centroids.first(half), leaf);
  split_at_medians(centroids.subspan(half), leaf);
}

}  // namespace

void MeshBuilder::triangle(Vec3 a, Vec3 b, Vec3 c, Vec3 outward, const Surface& surface) {
  constexpr double steps_per_metre = 1 << 14;
  std::array corners{rounded_to(a, steps_per_metre), rounded_to(b, steps_per_metre),
                     rounded_to(c, steps_per_metre)};
  const Vec3 normal = cross(corners[1] - corners[0], corners[2] - corners[0]);
  if (normal == Vec3{} || !is_finite(normal)) return;
  if (dot(normal, outward) < 0) std::swap(corners[1], corners[2]);
  if (triangles_.size() == most_triangles_) throw std::length_error("too many triangles");
  triangles_.push_back({corners, surface});
}

void MeshBuilder::face(std::span<const Vec3> corners, Vec3 outward, const Surface& surface) {
  for (std::size_t i = 2; i < corners.size(); ++i)
    triangle(corners[0], corners[i - 1], corners[i], outward, surface);
}

void MeshBuilder::quad(Vec3 a, Vec3 b, Vec3 c, Vec3 d, Vec3 outward, const Surface& surface) {
  face(std::array{a, b, c, d}, outward, surface);
}

void MeshBuilder::tube(std::span<const Vec3> from, std::span<const Vec3> to, const Surface& surface) {
  assert(from.size() == to.size());
  const Vec3 inside = (mean_of(from) + mean_of(to)) / 2;
  for (std::size_t i = 0; i < from.size(); ++i) {
    const std::size_t next = (i + 1) % from.size();
    const std::array side{from[i], from[next], to[next], to[i]};
    face(side, mean_of(side) - inside, surface);
  }
}

void MeshBuilder::loft(std::span<const Vec3> from, std::span<const Vec3> to, const Surface& surface) {
  const Vec3 axis = mean_of(to) - mean_of(from);
  tube(from, to, surface);
  face(from, -axis, surface);
  face(to, axis, surface);
}

void MeshBuilder::box(const Box& box, const Surface& surface) {
  const auto [bottom, top] = rings_of_box(box);
  loft(bottom, top, surface);
}

void MeshBuilder::open_box(const Box& box, const Surface& surface) {
  const auto [bottom, top] = rings_of_box(box);
  tube(bottom, top, surface);
  face(top, {0, 0, 1}, surface);
}

void MeshBuilder::cylinder(Vec3 from, Vec3 to, double from_radius, double to_radius, int sides,
                           const Surface& surface) {
  const auto [start, end] = rings_of_cylinder(from, to, from_radius, to_radius, sides);
  loft(start, end, surface);
}

void MeshBuilder::open_cylinder(Vec3 from, Vec3 to, double from_radius, double to_radius, int sides,
                                const Surface& surface) {
  const auto [start, end] = rings_of_cylinder(from, to, from_radius, to_radius, sides);
  tube(start, end, surface);
}

void MeshBuilder::ellipsoid(Vec3 centre, Vec3 radii, int sides, const Surface& surface) {
  const int bands = std::max(2, sides / 2);
  const auto parallel = [&](int band) {
    const Vec2 from_pole = direction(pi * band / bands);
    return ring_round(centre + Vec3{0, 0, radii.z * from_pole.x}, {radii.x * from_pole.y, 0, 0},
                      {0, radii.y * from_pole.y, 0}, sides);
  };
  for (int band = 0; band < bands; ++band) tube(parallel(band), parallel(band + 1), surface);
}

Mesh MeshBuilder::mesh() const {
  std::vector<std::uint32_t> all(triangles_.size());
  std::iota(all.begin(), all.end(), 0);
  return mesh_of(all);
}

std::vector<Mesh> MeshBuilder::chunks() const {
  std::vector<Centroid> centroids;
  centroids.reserve(triangles_.size());
  for (const Triangle& triangle : triangles_) {
    const Vec3 mean = mean_of(triangle.corners);
    centroids.push_back({{mean.x, mean.y, mean.z}, static_cast<std::uint32_t>(centroids.size())});
  }
  std::vector<Mesh> meshes;
  std::vector<std::uint32_t> indices;
  split_at_medians(centroids, [&](std::span<const Centroid> leaf) {
    indices.clear();
    for (const Centroid& centroid : leaf) indices.push_back(centroid.triangle);
    std::ranges::sort(indices);
    if (!indices.empty()) meshes.push_back(mesh_of(indices));
  });
  return meshes;
}

Mesh MeshBuilder::mesh_of(std::span<const std::uint32_t> indices) const {
  const auto key = [](Vec3 point) { return std::tuple(point.x, point.y, point.z); };
  std::vector<Vec3> points;
  points.reserve(3 * indices.size());
  for (const std::uint32_t index : indices)
    points.insert(points.end(), triangles_[index].corners.begin(), triangles_[index].corners.end());
  std::ranges::sort(points, {}, key);
  points.erase(std::ranges::unique(points).begin(), points.end());
  assert(points.size() <= 1U << 16);

  Mesh mesh;
  for (const Vec3 point : points) mesh.bounds.include(point);
  if (!points.empty()) mesh.origin = rounded_to(mesh.bounds.centre(), 1);
  mesh.vertices.reserve(points.size());
  for (const Vec3 point : points) {
    const Vec3 local = point - mesh.origin;
    mesh.vertices.push_back(
        {static_cast<float>(local.x), static_cast<float>(local.y), static_cast<float>(local.z)});
  }
  const auto vertex_at = [&](Vec3 point) {
    return static_cast<std::uint16_t>(std::ranges::lower_bound(points, key(point), {}, key) - points.begin());
  };
  mesh.triangles.reserve(indices.size());
  for (const std::uint32_t index : indices) {
    const auto& [corners, surface] = triangles_[index];
    mesh.triangles.push_back(
        {{vertex_at(corners[0]), vertex_at(corners[1]), vertex_at(corners[2])}, surface});
  }
  return mesh;
}

}  // namespace roadtest
