#pragma once

#include "roadtest/geometry/pose.hpp"
#include "roadtest/model/sensor_spec.hpp"

namespace roadtest {

/// A rigid body's origin and its three unit axes, in its parent's axes.
struct Transform {
  Vec3 position;
  Vec3 forward{1, 0, 0};
  Vec3 right{0, 1, 0};
  Vec3 up{0, 0, 1};

  Vec3 direction_to_parent(Vec3 local) const { return forward * local.x + right * local.y + up * local.z; }
  Vec3 direction_to_local(Vec3 outer) const {
    return {dot(outer, forward), dot(outer, right), dot(outer, up)};
  }
  Vec3 to_parent(Vec3 local) const { return position + direction_to_parent(local); }
  Vec3 to_local(Vec3 outer) const { return direction_to_local(outer - position); }

  bool operator==(const Transform&) const = default;
};

Transform transform_of(const Mount& mount);
Transform transform_of(const Pose& pose);

/// The inverse of `transform_of`. Straight up or down, the roll is 0.
Mount mount_of(const Transform& transform);

/// The child's transform in the axes in which `parent` is given.
Transform operator*(const Transform& parent, const Transform& child);

}  // namespace roadtest
