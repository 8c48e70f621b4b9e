#include "roadtest/sensors/point_cloud_file.hpp"

#include <gtest/gtest.h>

namespace roadtest::point_cloud_file_test {
namespace {

const std::string position = "property float32 x\nproperty float32 y\nproperty float32 z\n";

TEST(PointCloudFile, ALidarsIsLaidOutAsCarlas) {
  const PointCloud<LidarPoint> cloud{.points = {{1, -2.5F, 0.00004F, 0.98766F}, {120, 0, -1, 1}}};
  EXPECT_EQ(encode_ply(cloud), "ply\nformat ascii 1.0\nelement vertex 2\n" + position +
                                   "property float32 I\nend_header\n"
                                   "1.0000 -2.5000 0.0000 0.9877\n120.0000 0.0000 -1.0000 1.0000\n");
}

TEST(PointCloudFile, ASemanticLidarsHasWholeIdsAndTags) {
  const PointCloud<SemanticLidarPoint> cloud{.points = {{1, 2, 3, 0.5F, 4'000'000'000, 14}}};
  EXPECT_EQ(encode_ply(cloud),
            "ply\nformat ascii 1.0\nelement vertex 1\n" + position +
                "property float32 CosAngle\nproperty uint32 ObjIdx\nproperty uint32 ObjTag\nend_header\n"
                "1.0000 2.0000 3.0000 0.5000 4000000000 14\n");
}

TEST(PointCloudFile, ARadarsDetectionsBecomePoints) {
  const auto thirty_degrees = static_cast<float>(pi / 6);
  const RadarScan scan{{{.velocity = -3, .azimuth = thirty_degrees, .altitude = thirty_degrees, .depth = 8}}};
  EXPECT_TRUE(encode_ply(scan).ends_with("velocity\nend_header\n6.0000 3.4641 4.0000 -3.0000\n"));
}

TEST(PointCloudFile, AnEmptyCloudHasItsHeader) {
  EXPECT_EQ(encode_ply(PointCloud<LidarPoint>{}),
            "ply\nformat ascii 1.0\nelement vertex 0\n" + position + "property float32 I\nend_header\n");
}

}  // namespace
}  // namespace roadtest::point_cloud_file_test
