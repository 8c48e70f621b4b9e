#include "roadtest/sensors/reading.hpp"

#include <bit>

#include "roadtest/base/overloaded.hpp"

namespace roadtest {

static_assert(std::endian::native == std::endian::little && sizeof(Pixel) == 4 && sizeof(LidarPoint) == 16 &&
                  sizeof(SemanticLidarPoint) == 24 && sizeof(RadarDetection) == 16,
              "CARLA's layouts are packed and little-endian");

std::span<const std::byte> raw_data(const Reading& reading) {
  using Bytes = std::span<const std::byte>;
  const auto bytes = [](const auto& elements) -> Bytes { return std::as_bytes(std::span(elements)); };
  return std::visit(
      Overloaded{[&](const Image& image) { return bytes(image.pixels); },
                 [&]<class Point>(const PointCloud<Point>& cloud) { return bytes(cloud.points); },
                 [&](const RadarScan& scan) { return bytes(scan.detections); },
                 [](const auto& /*other*/) { return Bytes{}; }},
      reading.data);
}

}  // namespace roadtest
