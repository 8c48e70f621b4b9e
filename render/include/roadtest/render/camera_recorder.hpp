#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "roadtest/model/appearance_state.hpp"
#include "roadtest/model/town_view.hpp"
#include "roadtest/model/verdict.hpp"
#include "roadtest/sensors/image.hpp"

namespace roadtest {

/// All that one picture of a camera depends on, but for the town.
struct CameraShot {
  ActorId actor{};
  SensorAttached camera;
  Frame frame;
  AppearanceState appearance;
  bool is_earlier = false;  ///< True if the same camera has a later shot.

  const CameraOptions& options() const { return std::get<CameraOptions>(camera.spec.options); }
  /// The bytes that the camera gave in its run.
  Image render(const TownView& town) const;
};

struct CameraShots {
  std::vector<CameraShot> shots{};  ///< The first camera's in order of time, and then the other cameras'.
  std::size_t cameras_left_out = 0;
  std::string problem{};  ///< Why there are no shots, although there are cameras.
};

/// Keeps a run's Frames from its first camera on, in a temporary file, so that any moment can be rendered
/// once the verdicts are known. A run with no camera keeps nothing.
class CameraRecorder {
 public:
  CameraRecorder();
  CameraRecorder(CameraRecorder&& other) noexcept;
  ~CameraRecorder();

  void observe(const Frame& frame);

  /// For a run with no failure: the first collision of an actor with a camera, or else halfway through.
  std::optional<Moment> default_moment() const;

  /// Each camera's latest reading at `moment`, and the first camera's at 1 s and 2 s before. The cameras are
  /// the first six of the moment's actor and of the ego, or if those have none, of the other actors. `town`
  /// may be null. No Frame may follow.
  CameraShots shots_at(const Moment& moment, const TownView* town);

 private:
  struct State;

  std::unique_ptr<State> state_;  ///< Null until a camera is attached.
  AppearanceState appearance_;    ///< Before the first Frame that is kept.
};

}  // namespace roadtest
