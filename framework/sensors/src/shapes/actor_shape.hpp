#pragma once

#include <optional>

#include "roadtest/model/actor.hpp"
#include "shapes/people.hpp"
#include "shapes/props.hpp"
#include "shapes/vehicles.hpp"

namespace roadtest::shapes {

/// How one actor is drawn, which follows from its ActorInfo alone.
class ActorShape {
 public:
  explicit ActorShape(const ActorInfo& info);

  const ActorInfo& info() const { return info_; }
  /// The actor's bounding box in its own axes, with a usual size for any side that its source lacks.
  const Aabb& box() const { return box_; }
  /// False if the box's height is a guess, as for a CSV log.
  bool has_height() const { return has_height_; }
  /// The colour of the body or the coat, unless a PaintSet gives one.
  Colour paint() const { return paint_; }

  /// The mesh that fills `box`, in the pose for this time and speed. Each pose is built when first needed.
  const Mesh& mesh(double time, double speed);

 private:
  /// A gait's cycle has this many poses. One more is for standing still.
  static constexpr std::size_t gait_poses = 8;

  std::size_t pose_at(double time, double speed) const;
  Mesh vehicle_mesh(Vec2 stride) const;
  Mesh walker_mesh(Vec2 stride) const;
  Mesh prop_mesh() const;

  ActorInfo info_;
  Aabb box_;
  bool has_height_ = true;
  Colour paint_;
  BodyStyle body_style_{};
  const PropStyle* prop_style_ = nullptr;
  Outfit outfit_;
  double gait_offset_ = 0;  ///< In cycles, so that a crowd does not march in step.
  std::array<std::optional<Mesh>, gait_poses + 1> poses_;
};

}  // namespace roadtest::shapes
