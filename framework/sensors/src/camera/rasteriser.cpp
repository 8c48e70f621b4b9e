#include "camera/rasteriser.hpp"

#include <algorithm>

#include "camera/simd.hpp"
#include "eigen.hpp"
#include "roadtest/sensors/image.hpp"

namespace roadtest::camera {
namespace {

constexpr double near_plane = 1e-3;
/// How far a marking may lie from its road.
constexpr double decal_reach = 0.03;

/// The pixel bounds of the parts of some segments that are in front of the camera.
class ScreenBounds {
 public:
  void include(Vec3 point) {
    if (point.z >= near_plane) bounds_.include(point.xy() / point.z);
  }
  void include_crossing(Vec3 from, Vec3 to) {
    if ((from.z < near_plane) == (to.z < near_plane)) return;
    bounds_.include(lerp(from.xy(), to.xy(), (near_plane - from.z) / (to.z - from.z)) / near_plane);
  }
  PixelRect within(const PixelRect& screen) const {
    return pixels_between(bounds_.low, bounds_.high, screen);
  }

 private:
  Bounds bounds_;
};

/// The frustum's bounds in plan view.
Bounds frustum_bounds(const View& view) {
  Bounds bounds;
  bounds.include(view.pose.position.xy());
  for (const int x : {-1, view.width}) {
    for (const int y : {-1, view.height})
      bounds.include((view.pose.position + view.ray(x, y) * far_plane).xy());
  }
  return bounds;
}

}  // namespace

Rasteriser::Projection Rasteriser::projection_of(const View& view, const Transform& body) {
  Eigen::Matrix3d intrinsics;
  intrinsics << view.centre().x, view.focal_length, 0,  //
      view.centre().y, 0, -view.focal_length,           //
      1, 0, 0;
  const Eigen::Matrix3d from_world = intrinsics * rotation_of(view.pose).transpose();
  const Eigen::Matrix3d linear = from_world * rotation_of(body);
  return {{from_eigen(linear.col(0)), from_eigen(linear.col(1)), from_eigen(linear.col(2))},
          from_eigen(from_world * to_eigen(body.position - view.pose.position))};
}

void Rasteriser::consider(const Mesh& mesh, const Instance* instance, Projection projection) {
  if (mesh.triangles.empty()) return;
  const Vec3 half = mesh.bounds.half_size();
  const Vec3 centre = projection(mesh.bounds.centre());
  const std::array axes{projection.columns[0] * half.x, projection.columns[1] * half.y,
                        projection.columns[2] * half.z};
  // The least value that a linear function takes on the box.
  const auto lowest = [&](Vec3 plane) {
    return dot(plane, centre) - std::abs(dot(plane, axes[0])) - std::abs(dot(plane, axes[1])) -
           std::abs(dot(plane, axes[2]));
  };
  const double nearest = lowest({0, 0, 1});
  if (lowest({-1, 0, -1}) > 0 || lowest({1, 0, -1.0 * screen_.right}) > 0 || lowest({0, -1, -1}) > 0 ||
      lowest({0, 1, -1.0 * screen_.bottom}) > 0 || nearest > far_plane) {
    return;
  }

  PixelRect rect = screen_;
  if (nearest >= near_plane) {
    ScreenBounds bounds;
    for (const double x : {-1, 1}) {
      for (const double y : {-1, 1}) {
        for (const double z : {-1, 1}) bounds.include(centre + axes[0] * x + axes[1] * y + axes[2] * z);
      }
    }
    rect = bounds.within(screen_);
  }
  if (rect.empty()) return;
  projection.offset = projection(mesh.origin);
  order_.emplace_back(nearest, static_cast<std::uint32_t>(calls_.size()));
  calls_.push_back({&mesh, instance, projection, rect, nearest});
}

void Rasteriser::collect(const Scene& scene, const View& view) {
  calls_.clear();
  order_.clear();
  const Projection from_world = projection_of(view, {});
  const Bounds frustum = frustum_bounds(view);
  for (const StaticLayer* layer : scene.layers) {
    layer->tree().for_each_overlapping(
        frustum, [&](std::uint32_t index) { consider(layer->meshes()[index], nullptr, from_world); });
  }
  for (const Instance& instance : scene.instances)
    consider(*instance.mesh, &instance, projection_of(view, instance.transform));
  std::ranges::sort(order_);
}

[[gnu::always_inline]] inline bool Rasteriser::is_hidden(const DrawCall& call) const {
  constexpr double slack = 0.5;  // For a decal, which may lie a little behind its road.
  if (call.nearest <= 2 * slack) return false;
  const auto nearest = static_cast<float>(1 / (call.nearest - slack));
  for (int y = call.rect.top; y < call.rect.bottom; ++y) {
    const float* row = &buffer_.inverse_depths[static_cast<std::size_t>(y) * screen_.right];
    int further = 0;
    for (int x = call.rect.left; x < call.rect.right; ++x) further += row[x] < nearest ? 1 : 0;
    if (further > 0) return false;
  }
  return true;
}

[[gnu::always_inline]] inline PixelRect Rasteriser::rect_of(const Vertex& a, const Vertex& b,
                                                            const Vertex& c) const {
  if (std::min({a.homogeneous.z, b.homogeneous.z, c.homogeneous.z}) >= near_plane) {
    return pixels_between(
        {std::min({a.pixel.x, b.pixel.x, c.pixel.x}), std::min({a.pixel.y, b.pixel.y, c.pixel.y})},
        {std::max({a.pixel.x, b.pixel.x, c.pixel.x}), std::max({a.pixel.y, b.pixel.y, c.pixel.y})}, screen_);
  }
  ScreenBounds bounds;
  for (const auto& [from, to] : {std::pair(&a, &b), std::pair(&b, &c), std::pair(&c, &a)}) {
    bounds.include(from->homogeneous);
    bounds.include_crossing(from->homogeneous, to->homogeneous);
  }
  return bounds.within(screen_);
}

[[gnu::always_inline]] inline void Rasteriser::draw_mesh(const DrawCall& call) {
  const Mesh& mesh = *call.mesh;
  vertices_.resize(std::max(vertices_.size(), mesh.vertices.size()));
  for (std::size_t i = 0; i < mesh.vertices.size(); ++i) {
    const auto& [x, y, z] = mesh.vertices[i];
    const Vec3 projected = call.projection({x, y, z});
    vertices_[i] = {projected, projected.xy() * (1 / std::max(projected.z, near_plane))};
  }
  for (const Mesh::Triangle& triangle : mesh.triangles) {
    const Vertex& a = vertices_[triangle.corners[0]];
    const Vertex& b = vertices_[triangle.corners[1]];
    const Vertex& c = vertices_[triangle.corners[2]];
    const PixelRect rect = rect_of(a, b, c);
    if (rect.empty()) continue;
    const ScreenTriangle projected(a.homogeneous, b.homogeneous, c.homogeneous);
    if (!(projected.determinant > 0)) continue;

    const Primitive primitive{&mesh, &triangle, call.instance};
    if (triangle.surface.material == Material::marking) {
      decals_.push_back({{a.homogeneous, b.homogeneous, c.homogeneous}, rect, primitive});
      continue;
    }
    const auto index = static_cast<std::uint32_t>(buffer_.primitives.size());
    buffer_.primitives.push_back(primitive);
    const Vec3 plane = projected.plane(1, 1, 1);
    projected.scan(rect, [&](int y, int left, int right) __attribute__((always_inline)) {
      const std::size_t start = static_cast<std::size_t>(y) * screen_.right + left;
      float* __restrict depths = &buffer_.inverse_depths[start];
      std::uint32_t* __restrict indices = &buffer_.primitive_indices[start];
      const RowValues values(plane, y, left);
      for (int i = 0; i < right - left; ++i) {
        const float before = depths[i];
        const std::uint32_t owner = indices[i];
        const bool nearer = values.at(i) > before;
        depths[i] = nearer ? values.at(i) : before;
        indices[i] = nearer ? index : owner;
      }
    });
  }
}

void Rasteriser::draw_decal(const Decal& decal, const View& view) {
  const ScreenTriangle projected(decal.corners[0], decal.corners[1], decal.corners[2]);
  const Vec3 plane = projected.plane(1, 1, 1);
  // In the camera's axes the decal's plane is n · p = 1, so a point's distance from it is |n · p - 1| / |n|.
  const Vec3 normal{plane.x * view.centre().x + plane.y * view.centre().y + plane.z,
                    plane.x * view.focal_length, plane.y * view.focal_length};
  const auto tolerance = static_cast<float>(decal_reach * length(normal));
  const auto index = static_cast<std::uint32_t>(buffer_.primitives.size());
  buffer_.primitives.push_back(decal.primitive);
  projected.scan(decal.rect, [&](int y, int left, int right) {
    const std::size_t start = static_cast<std::size_t>(y) * screen_.right + left;
    const RowValues values(plane, y, left);
    for (int i = 0; i < right - left; ++i) {
      const float ground = buffer_.inverse_depths[start + i];
      std::uint32_t& owner = buffer_.primitive_indices[start + i];
      if (std::abs(values.at(i) - ground) <= tolerance * ground &&
          buffer_.primitives[owner].tag() == Tag::road)
        owner = index;
    }
  });
}

const VisibilityBuffer& Rasteriser::draw(const Scene& scene, const View& view) {
  screen_ = {0, 0, view.width, view.height};
  const std::size_t pixels = static_cast<std::size_t>(view.width) * view.height;
  buffer_.inverse_depths.assign(pixels, static_cast<float>(1 / far_plane));
  buffer_.primitive_indices.assign(pixels, 0);
  buffer_.primitives.assign(1, {});
  decals_.clear();

  collect(scene, view);
  with_vectors(view.vectors, [this]() __attribute__((always_inline)) {
    for (const auto& [nearest, index] : order_) {
      if (!is_hidden(calls_[index])) draw_mesh(calls_[index]);
    }
  });
  for (const Decal& decal : decals_) draw_decal(decal, view);
  return buffer_;
}

}  // namespace roadtest::camera
