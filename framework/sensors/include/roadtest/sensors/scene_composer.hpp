#pragma once

#include <memory>

#include "roadtest/model/appearance_state.hpp"
#include "roadtest/model/town_view.hpp"
#include "roadtest/sensors/scene.hpp"

namespace roadtest {

/// Makes the Scene of a Frame. It keeps the actors' meshes from call to call, but a Scene depends only on the
/// call's arguments. The town must outlive the composer.
class SceneComposer {
 public:
  explicit SceneComposer(const TownView& town);
  SceneComposer(SceneComposer&& other) noexcept;
  ~SceneComposer();

  /// The Scene is valid until the next call. The id that sensors report for an actor is its index plus 1.
  const Scene& compose(const Frame& frame, const AppearanceState& appearance);

 private:
  struct State;

  std::unique_ptr<State> state_;
};

}  // namespace roadtest
