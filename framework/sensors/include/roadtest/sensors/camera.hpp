#pragma once

#include <memory>

#include "roadtest/sensors/image.hpp"
#include "roadtest/sensors/scene.hpp"

namespace roadtest {

/// Whether to use vector instructions beyond those that the build assumes. Both give the same bytes.
enum class VectorWidth : std::uint8_t { baseline, widest };

/// Renders one camera's images. It keeps its buffers and the shadows of the static layers from call to call,
/// but an image depends only on the call's arguments.
class Camera {
 public:
  /// The options must be within the limits that `validate` checks.
  explicit Camera(const CameraOptions& options, VectorWidth vectors = VectorWidth::widest);
  Camera(Camera&& other) noexcept;
  Camera& operator=(Camera&& other) noexcept;
  ~Camera();

  /// Overwrites `image`. The scene's layers must outlive the camera.
  void render(const Scene& scene, const Transform& pose, Image& image);

 private:
  struct State;

  std::unique_ptr<State> state_;
};

}  // namespace roadtest
