#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "camera/scan.hpp"
#include "camera/view.hpp"
#include "roadtest/sensors/scene.hpp"

namespace roadtest::camera {

/// A triangle of the scene.
struct Primitive {
  const Mesh* mesh = nullptr;  ///< Null for the sky.
  const Mesh::Triangle* triangle = nullptr;
  const Instance* instance = nullptr;  ///< Null in a static layer.

  Tag tag() const { return mesh == nullptr ? Tag::sky : triangle->surface.tag; }
};

/// What each pixel sees, row by row.
struct VisibilityBuffer {
  std::vector<float> inverse_depths;
  std::vector<std::uint32_t> primitive_indices;
  std::vector<Primitive> primitives;  ///< The first is the sky.
};

/// Draws meshes from front to back, and skips each one that those before it hide.
class Rasteriser {
 public:
  /// The buffer is valid until the next call, and refers to the scene.
  const VisibilityBuffer& draw(const Scene& scene, const View& view);

 private:
  /// An affine map from a mesh's vertices to homogeneous pixel coordinates.
  struct Projection {
    std::array<Vec3, 3> columns;
    Vec3 offset;

    Vec3 operator()(Vec3 v) const { return columns[0] * v.x + columns[1] * v.y + columns[2] * v.z + offset; }
  };
  /// A mesh that is in the frustum.
  struct DrawCall {
    const Mesh* mesh;
    const Instance* instance;
    Projection projection;
    PixelRect rect;
    double nearest;  ///< The least depth of its bounding box.
  };
  struct Vertex {
    Vec3 homogeneous;
    Vec2 pixel;  ///< Only if the vertex is in front of the camera.
  };
  struct Decal {
    std::array<Vec3, 3> corners;
    PixelRect rect;
    Primitive primitive;
  };

  static Projection projection_of(const View& view, const Transform& body);
  void collect(const Scene& scene, const View& view);
  void consider(const Mesh& mesh, const Instance* instance, Projection projection);
  bool is_hidden(const DrawCall& call) const;
  void draw_mesh(const DrawCall& call);
  void draw_decal(const Decal& decal, const View& view);
  PixelRect rect_of(const Vertex& a, const Vertex& b, const Vertex& c) const;

  PixelRect screen_;
  VisibilityBuffer buffer_;

  // Scratch space, reused by every call.
  std::vector<DrawCall> calls_;
  std::vector<std::pair<double, std::uint32_t>> order_;
  std::vector<Vertex> vertices_;
  std::vector<Decal> decals_;
};

}  // namespace roadtest::camera
