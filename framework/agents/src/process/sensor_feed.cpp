#include "sensor_feed.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>

#include <fmt/format.h>

#include "protocol.hpp"
#include "roadtest/base/overloaded.hpp"

namespace roadtest::process {
namespace {

/// The most bytes that one reading's `raw_data` can have.
std::size_t largest_reading(const SensorAttached& sensor) {
  const auto rays = [&](double per_second) { return static_cast<std::size_t>(per_second * sensor.step) + 1; };
  const Overloaded size{
      [](const CameraOptions& camera) { return sizeof(Pixel) * camera.width * camera.height; },
      [&](const LidarOptions& lidar) {
        // Each channel may round its share of the rays up.
        return (rays(lidar.points_per_second) + lidar.channels) *
               (lidar.semantic ? sizeof(SemanticLidarPoint) : sizeof(LidarPoint));
      },
      [&](const RadarOptions& radar) { return rays(radar.points_per_second) * sizeof(RadarDetection); },
      [](const auto& /*has_no_raw_data*/) { return std::size_t{0}; },
  };
  return std::visit(size, sensor.spec.options);
}

/// The shortest text that reads back as the same number.
std::string exact(double value) { return std::isfinite(value) ? fmt::to_string(value + 0.0) : "null"; }

std::string exact(Vec3 vector) {
  return fmt::format("[{},{},{}]", exact(vector.x), exact(vector.y), exact(vector.z));
}

std::string pose_json(const Transform& transform) {
  const auto [position, pitch, yaw, roll] = mount_of(transform);
  return fmt::format(R"({{"x":{},"y":{},"z":{},"pitch":{},"yaw":{},"roll":{}}})", exact(position.x),
                     exact(position.y), exact(position.z), exact(to_degrees(pitch)), exact(to_degrees(yaw)),
                     exact(to_degrees(roll)));
}

/// The members that depend on the type of the sensor.
std::string values_json(const Reading& reading, const SensorSpec& spec, const Frame& frame) {
  constexpr std::size_t word = 4;
  const Overloaded members{
      [&](const Image& image) {
        return fmt::format(R"("fov":{:.12g},"shape":[{},{},4])",
                           to_degrees(std::get<CameraOptions>(spec.options).fov), image.height, image.width);
      },
      []<class Point>(const PointCloud<Point>& cloud) {
        return fmt::format(R"("horizontal_angle":{},"counts":[{}],"shape":[{},{}])",
                           exact(cloud.horizontal_angle), fmt::join(cloud.counts, ","), cloud.points.size(),
                           sizeof(Point) / word);
      },
      [](const RadarScan& scan) {
        return fmt::format(R"("shape":[{},{}])", scan.detections.size(), sizeof(RadarDetection) / word);
      },
      [](const GeoLocation& place) {
        return fmt::format(R"("latitude":{},"longitude":{},"altitude":{})", exact(place.latitude),
                           exact(place.longitude), exact(place.altitude));
      },
      [](const ImuSample& imu) {
        return fmt::format(R"("accelerometer":{},"gyroscope":{},"compass":{})", exact(imu.accelerometer),
                           exact(imu.gyroscope), exact(imu.compass));
      },
      [&](const ObstacleHit& hit) {
        return fmt::format(R"("distance":{},"tag":{},"other":{})", exact(hit.distance), index_of(hit.tag),
                           hit.other ? json_string(frame.info(*hit.other).name) : "null");
      },
  };
  return std::visit(members, reading.data);
}

}  // namespace

SensorFeed::SensorFeed(const TownView& town, const World& world, ActorId vehicle)
    : rig_(town), memory_(attach_all(vehicle, world.appearance().of(vehicle).sensors)) {}

std::size_t SensorFeed::attach_all(ActorId vehicle, const std::vector<SensorAttached>& sensors) {
  constexpr std::size_t alignment = 64;
  std::size_t size = 0;
  for (const SensorAttached& sensor : sensors) {
    slots_.push_back({{vehicle, sensor.spec.name}, size, largest_reading(sensor)});
    slots_.back().follower.attach(sensor, rig_);
    size += (slots_.back().size + alignment - 1) / alignment * alignment;
  }
  return std::max(size, alignment);  // An empty file cannot be mapped.
}

void SensorFeed::observe(const World& world) {
  frame_ = world.frame();
  appearance_ = world.appearance();
  for (Slot& slot : slots_) slot.follower.follow(frame_, rig_);
  rig_.observe(frame_);
}

std::string_view SensorFeed::read() {
  rig_.read(frame_, appearance_);
  text_.clear();
  const auto out = std::back_inserter(text_);
  fmt::format_to(out, R"(,"sensor_memory":{{"path":"{}","size":{}}},"sensors":{{)", memory_.path(),
                 memory_.size());
  for (const auto& [follower, offset, size] : slots_) {
    const SensorAttached& sensor = follower.sensor();
    const Reading* reading = follower.id() ? rig_.reading(*follower.id()) : nullptr;
    // A Python client may have put a larger sensor in the place of the one that the memory was made for.
    if (reading == nullptr || largest_reading(sensor) > size) continue;
    if (text_.back() != '{') text_ += ',';
    fmt::format_to(out, R"({}:{{"type":"{}","pose":{},{})", json_string(sensor.spec.name),
                   type_name(sensor.spec.options), pose_json(reading->transform),
                   values_json(*reading, sensor.spec, frame_));
    if (largest_reading(sensor) > 0) {
      const std::span<const std::byte> bytes = raw_data(*reading);
      memory_.write(offset, bytes);
      fmt::format_to(out, R"(,"offset":{},"size":{})", offset, bytes.size());
    }
    text_ += '}';
  }
  return text_ += '}';
}

}  // namespace roadtest::process
