#pragma once

#include <limits>
#include <span>
#include <vector>

#include "roadtest/geometry/box.hpp"
#include "roadtest/sensors/mesh.hpp"

namespace roadtest {

/// Collects triangles, and makes meshes of them. Corners are rounded to 0.06 mm, so that neighbours share
/// them exactly. `outward` is any direction on the side from which a face is seen.
class MeshBuilder {
 public:
  MeshBuilder() = default;
  /// A builder that throws std::length_error at the first triangle past the limit.
  explicit MeshBuilder(std::size_t most_triangles) : most_triangles_(most_triangles) {}

  /// Leaves out a triangle that has no area, or a corner that is not finite.
  void triangle(Vec3 a, Vec3 b, Vec3 c, Vec3 outward, const Surface& surface);
  /// A convex polygon, with its corners in order round it.
  void face(std::span<const Vec3> corners, Vec3 outward, const Surface& surface);
  void quad(Vec3 a, Vec3 b, Vec3 c, Vec3 d, Vec3 outward, const Surface& surface);

  /// The sides of the convex solid between two rings, which have as many corners, in matching order.
  void tube(std::span<const Vec3> from, std::span<const Vec3> to, const Surface& surface);
  /// A `tube` with both of its ends closed.
  void loft(std::span<const Vec3> from, std::span<const Vec3> to, const Surface& surface);
  void box(const Box& box, const Surface& surface);
  /// A `box` with no bottom.
  void open_box(const Box& box, const Surface& surface);
  /// A cylinder or a cone with `sides` flat sides, and a radius for each end.
  void cylinder(Vec3 from, Vec3 to, double from_radius, double to_radius, int sides, const Surface& surface);
  /// A `cylinder` with no ends.
  void open_cylinder(Vec3 from, Vec3 to, double from_radius, double to_radius, int sides,
                     const Surface& surface);
  /// An ellipsoid with `sides` faces round its vertical axis, and half as many from pole to pole.
  void ellipsoid(Vec3 centre, Vec3 radii, int sides, const Surface& surface);

  /// All the triangles in one mesh, as for an actor. They may have at most 65,536 different corners.
  Mesh mesh() const;
  /// The triangles in small meshes of near neighbours, which a camera can cull.
  std::vector<Mesh> chunks() const;

 private:
  struct Triangle {
    std::array<Vec3, 3> corners;
    Surface surface;
  };

  Mesh mesh_of(std::span<const std::uint32_t> indices) const;

  std::size_t most_triangles_ = std::numeric_limits<std::size_t>::max();
  std::vector<Triangle> triangles_;
};

}  // namespace roadtest
