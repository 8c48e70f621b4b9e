#pragma once

#include <optional>
#include <vector>

#include "roadtest/sensors/scene_composer.hpp"
#include "roadtest/sensors/tag.hpp"
#include "roadtest/world/world.hpp"

namespace roadtest::carla {

struct LabelledPoint {
  Vec3 location;
  Tag label = Tag::none;
};

/// CARLA's ray casts, against all that sensors see. The town must outlive it.
class RayQueries {
 public:
  explicit RayQueries(const TownView& town) : composer_(town) {}

  /// The first surface within `range`. Throws InputError unless the ray is finite and has a direction.
  std::optional<LabelledPoint> project_point(const World& world, Vec3 from, Vec3 direction, double range);
  /// The surfaces that face `from`, in order, as far as `to`.
  std::vector<LabelledPoint> cast_ray(const World& world, Vec3 from, Vec3 to);

 private:
  std::vector<LabelledPoint> cast(const World& world, Vec3 from, Vec3 direction, double range,
                                  std::size_t most);

  SceneComposer composer_;
};

}  // namespace roadtest::carla
