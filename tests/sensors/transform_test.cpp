#include "roadtest/sensors/transform.hpp"

#include <cmath>

#include <gtest/gtest.h>

#include "roadtest/base/random.hpp"

namespace roadtest {
namespace {

Mount random_mount(Random& random) {
  return {.position = {random.uniform(-9, 9), random.uniform(-9, 9), random.uniform(-9, 9)},
          .pitch = random.uniform(-1.5, 1.5),
          .yaw = random.uniform(-3, 3),
          .roll = random.uniform(-3, 3)};
}

TEST(Transform, HasTheAxesOfCarlasRotation) {
  Random random = Random::stream(1, "mounts");
  for (int i = 0; i < 100; ++i) {
    const Mount mount = random_mount(random);
    const double cp = std::cos(mount.pitch), sp = std::sin(mount.pitch);
    const double cy = std::cos(mount.yaw), sy = std::sin(mount.yaw);
    const double cr = std::cos(mount.roll), sr = std::sin(mount.roll);
    const Transform transform = transform_of(mount);
    EXPECT_LT(distance(transform.forward, {cp * cy, cp * sy, sp}), 1e-12);
    EXPECT_LT(distance(transform.right, {cy * sp * sr - sy * cr, sy * sp * sr + cy * cr, -cp * sr}), 1e-12);
    EXPECT_LT(distance(transform.up, {-cy * sp * cr - sy * sr, -sy * sp * cr + cy * sr, cp * cr}), 1e-12);
  }
}

TEST(Transform, GivesItsAnglesBack) {
  Random random = Random::stream(2, "mounts");
  for (int i = 0; i < 100; ++i) {
    const Mount mount = random_mount(random);
    const Mount again = mount_of(transform_of(mount));
    EXPECT_LT(distance({again.pitch, again.yaw, again.roll}, Vec3{mount.pitch, mount.yaw, mount.roll}), 1e-9);
  }
  const Mount down = mount_of(transform_of(Mount{.pitch = -pi / 2, .yaw = 1}));
  EXPECT_LT(distance({down.pitch, down.yaw, down.roll}, Vec3{-pi / 2, 1, 0}), 1e-9);
}

TEST(Transform, AChildMovesWithItsParent) {
  Random random = Random::stream(3, "mounts");
  const Transform parent = transform_of(random_mount(random));
  const Transform child = transform_of(random_mount(random));
  const Vec3 point{1, 2, 3};
  EXPECT_LT(distance((parent * child).to_parent(point), parent.to_parent(child.to_parent(point))), 1e-12);
  EXPECT_LT(distance(parent.to_local(parent.to_parent(point)), point), 1e-12);
}

TEST(Transform, ACarThatClimbsLooksUp) { EXPECT_GT(transform_of(Pose{.pitch = -0.1}).forward.z, 0.09); }

}  // namespace
}  // namespace roadtest
