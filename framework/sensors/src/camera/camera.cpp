#include "roadtest/sensors/camera.hpp"

#include <algorithm>

#include "camera/effects.hpp"
#include "camera/shader.hpp"
#include "roadtest/geometry/exponential.hpp"

namespace roadtest {
namespace camera {
namespace {

void encode_depths(const VisibilityBuffer& visible, Image& image) {
  for (std::size_t i = 0; i < image.pixels.size(); ++i) {
    const double share = visible.primitive_indices[i] == 0 ? 1 : 1 / (far_plane * visible.inverse_depths[i]);
    const std::int32_t code = nearest_whole(std::min(share, 1.0) * largest_depth_code);
    image.pixels[i] = {static_cast<std::uint8_t>(code >> 16), static_cast<std::uint8_t>(code >> 8),
                       static_cast<std::uint8_t>(code)};
  }
}

void encode_labels(const VisibilityBuffer& visible, bool with_ids, std::vector<Pixel>& labels, Image& image) {
  labels.clear();
  for (const Primitive& primitive : visible.primitives) {
    const std::uint32_t id = with_ids && primitive.instance != nullptr ? primitive.instance->id : 0;
    labels.push_back({static_cast<std::uint8_t>(id >> 8), static_cast<std::uint8_t>(id),
                      static_cast<std::uint8_t>(primitive.tag())});
  }
  std::ranges::transform(visible.primitive_indices, image.pixels.begin(),
                         [&](std::uint32_t index) { return labels[index]; });
}

/// The point on which shadows and lamplight are centred: some way ahead, at the height of what the lower
/// middle of the picture shows.
Vec3 focus_of(const VisibilityBuffer& visible, const View& view) {
  constexpr double ahead = 35;
  constexpr double furthest_drop = 200;
  const int x = view.width / 2;
  const int y = view.height - 1;
  const double depth = 1.0 / visible.inverse_depths[static_cast<std::size_t>(y) * view.width + x];
  const double drop = std::clamp(-view.ray(x, y).z * depth, 0.0, furthest_drop);
  return view.pose.position + with_z(view.pose.forward.xy() * (ahead + drop), -drop);
}

}  // namespace
}  // namespace camera

struct Camera::State {
  CameraOptions options;
  VectorWidth vectors;
  camera::Rasteriser rasteriser{};
  camera::ShadowMap shadows{options.width > 400 ? 128 : 64};
  camera::LightMap lamps{};
  camera::Shader shader{};
  std::vector<Pixel> scratch{};

  void paint(const Scene& scene, const camera::VisibilityBuffer& visible, const camera::View& view,
             Image& image) {
    const camera::Atmosphere atmosphere(scene.weather, scene.time);
    const Vec3 focus = camera::focus_of(visible, view);
    if (atmosphere.has_sun) shadows.update(scene, atmosphere.sun, focus);
    if (atmosphere.dark) lamps.update(scene, focus);
    const auto exposure = static_cast<float>(power(2, options.exposure_compensation));
    shader.shade(visible, view, {atmosphere, shadows, lamps, focus, exposure}, image);
    camera::draw_rain(image, atmosphere, scene.time);
    camera::soften(image, scratch);
    camera::apply_gamma(image, options.gamma);
  }
};

Camera::Camera(const CameraOptions& options, VectorWidth vectors)
    : state_(std::make_unique<State>(State{options, vectors})) {}
Camera::Camera(Camera&& other) noexcept = default;
Camera& Camera::operator=(Camera&& other) noexcept = default;
Camera::~Camera() = default;

void Camera::render(const Scene& scene, const Transform& pose, Image& image) {
  const camera::View view(state_->options, pose, state_->vectors);
  image.width = view.width;
  image.height = view.height;
  image.pixels.resize(static_cast<std::size_t>(view.width) * view.height);
  const camera::VisibilityBuffer& visible = state_->rasteriser.draw(scene, view);
  switch (const CameraKind kind = state_->options.kind) {
    case CameraKind::rgb:
      return state_->paint(scene, visible, view, image);
    case CameraKind::depth:
      return camera::encode_depths(visible, image);
    case CameraKind::semantic:
    case CameraKind::instance:
      return camera::encode_labels(visible, kind == CameraKind::instance, state_->scratch, image);
  }
}

}  // namespace roadtest
