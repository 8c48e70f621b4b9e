#include "roadtest/sensors/transform.hpp"

#include "eigen.hpp"
#include "roadtest/geometry/angle.hpp"

namespace roadtest {
namespace {

/// Turns the axis `from` toward the axis `to`. Eigen's AngleAxis would call the C library's sine.
Eigen::Matrix3d plane_rotation(int from, int to, double angle) {
  const Vec2 turn = direction(angle);
  Eigen::Matrix3d rotation = Eigen::Matrix3d::Identity();
  rotation(from, from) = rotation(to, to) = turn.x;
  rotation(to, from) = turn.y;
  rotation(from, to) = -turn.y;
  return rotation;
}

Transform rigid(Vec3 position, const Eigen::Matrix3d& rotation) {
  return {position, from_eigen(rotation.col(0)), from_eigen(rotation.col(1)), from_eigen(rotation.col(2))};
}

}  // namespace

Transform transform_of(const Mount& mount) {
  enum Axis { x, y, z };
  return rigid(mount.position, plane_rotation(x, y, mount.yaw) * plane_rotation(x, z, mount.pitch) *
                                   plane_rotation(z, y, mount.roll));
}

Transform transform_of(const Pose& pose) {
  return transform_of(Mount{.position = pose.position, .pitch = -pose.pitch, .yaw = pose.yaw});
}

Mount mount_of(const Transform& transform) {
  const auto& [position, forward, right, up] = transform;
  const double level = length(forward.xy());
  const bool vertical = level < 1e-9;
  return {.position = position,
          .pitch = angle_of({level, forward.z}),
          .yaw = angle_of(vertical ? -right_of(right.xy()) : forward.xy()),
          .roll = vertical ? 0 : angle_of({up.z, -right.z})};
}

Transform operator*(const Transform& parent, const Transform& child) {
  return rigid(parent.to_parent(child.position), rotation_of(parent) * rotation_of(child));
}

}  // namespace roadtest
