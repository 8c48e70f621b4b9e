#include "roadtest/sensors/point_cloud_file.hpp"

#include <iterator>
#include <string_view>

#include <fmt/format.h>

#include "roadtest/geometry/angle.hpp"

namespace roadtest {
namespace {

/// `properties` are the lines for those that follow `x`, `y` and `z`.
std::string ply_header(std::size_t points, std::string_view properties) {
  return fmt::format(
      "ply\nformat ascii 1.0\nelement vertex {}\n"
      "property float32 x\nproperty float32 y\nproperty float32 z\n{}end_header\n",
      points, properties);
}

}  // namespace

std::string encode_ply(const PointCloud<LidarPoint>& cloud) {
  std::string text = ply_header(cloud.points.size(), "property float32 I\n");
  for (const auto& [x, y, z, intensity] : cloud.points)
    fmt::format_to(std::back_inserter(text), "{:.4f} {:.4f} {:.4f} {:.4f}\n", x, y, z, intensity);
  return text;
}

std::string encode_ply(const PointCloud<SemanticLidarPoint>& cloud) {
  std::string text = ply_header(
      cloud.points.size(), "property float32 CosAngle\nproperty uint32 ObjIdx\nproperty uint32 ObjTag\n");
  for (const auto& [x, y, z, cosine, id, tag] : cloud.points)
    fmt::format_to(std::back_inserter(text), "{:.4f} {:.4f} {:.4f} {:.4f} {} {}\n", x, y, z, cosine, id, tag);
  return text;
}

std::string encode_ply(const RadarScan& scan) {
  std::string text = ply_header(scan.detections.size(), "property float32 velocity\n");
  for (const auto& [velocity, azimuth, altitude, depth] : scan.detections) {
    const Vec2 rise = direction(altitude) * depth;
    const Vec2 plan = direction(azimuth) * rise.x;
    fmt::format_to(std::back_inserter(text), "{:.4f} {:.4f} {:.4f} {:.4f}\n", plan.x, plan.y, rise.y,
                   velocity);
  }
  return text;
}

}  // namespace roadtest
