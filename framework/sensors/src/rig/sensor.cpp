#include "rig/sensor.hpp"

#include <cmath>
#include <utility>

#include <fmt/core.h>

#include "roadtest/sensors/geolocation.hpp"
#include "roadtest/sensors/lidar.hpp"
#include "roadtest/sensors/radar.hpp"
#include "roadtest/sensors/ray_caster.hpp"

namespace roadtest::rig {

/// Fills in a reading's data, by the sensor's type. Each call returns false if there is nothing to report.
struct Sensor::Reader {
  Sensor& sensor;
  const TownView& town;
  const Frame& frame;
  const Scene* scene;
  const Transform& pose = sensor.reading_.transform;

  template <class Data>
  Data& data() const {
    auto* kept = std::get_if<Data>(&sensor.reading_.data);
    return kept != nullptr ? *kept : sensor.reading_.data.emplace<Data>();
  }

  /// A stream of this reading's own, so that it does not matter which readings were taken before.
  Random random() const {
    const auto& [spec, seed, step] = sensor.attached_;
    const std::string_view parent = sensor.parent_ ? frame.info(*sensor.parent_).name : std::string_view();
    return Random::stream(
        seed, fmt::format("sensor\n{}\n{}\n{}\n{}", parent, spec.name, spec.noise_seed, frame.tick));
  }

  bool operator()(const CameraOptions& options) const {
    if (!sensor.camera_) sensor.camera_.emplace(options);
    sensor.camera_->render(*scene, pose, data<Image>());
    return true;
  }

  bool operator()(const LidarOptions& options) const {
    const LidarSweep sweep{options, pose, sensor.attached_.step, sensor.reading_index_};
    if (options.semantic)
      scan_lidar(*scene, sweep, data<PointCloud<SemanticLidarPoint>>());
    else
      scan_lidar(*scene, sweep, random(), data<PointCloud<LidarPoint>>());
    return true;
  }

  bool operator()(const RadarOptions& options) const {
    const Vec3 velocity = sensor.tracker_.motion().velocity_at(pose.position);
    scan_radar(*scene, RadarBeam{options, pose, velocity, sensor.attached_.step}, random(),
               data<RadarScan>());
    return true;
  }

  bool operator()(const GnssOptions& options) const {
    Random draws = random();
    const Vec3 error = options.bias + noise_of(options.stddev, draws);
    const auto [latitude, longitude, altitude] = geolocation(town.map(), pose.position, options.projection);
    data<GeoLocation>() = {latitude + error.x, longitude + error.y, altitude + error.z};
    return true;
  }

  bool operator()(const ImuOptions& options) const {
    data<ImuSample>() = measure(options, pose, sensor.tracker_.motion(), random());
    return true;
  }

  bool operator()(const ObstacleOptions& options) const {
    RayCaster caster(*scene, {.ignored = sensor.parent_, .only_actors = options.only_dynamics});
    const auto hit = caster.sweep_sphere({pose.position, pose.forward, options.distance}, options.hit_radius);
    if (!hit) return false;
    data<ObstacleHit>() = {hit->instance != nullptr ? hit->instance->actor : std::nullopt, hit->tag,
                           hit->distance};
    return true;
  }
};

Sensor Sensor::without_buffers() const {
  Sensor copy(attached_, parent_);
  copy.listening_ = listening_;
  copy.start_time_ = start_time_;
  copy.last_interval_ = last_interval_;
  copy.reading_index_ = reading_index_;
  copy.due_ = due_;
  copy.tracker_ = tracker_;
  return copy;
}

bool Sensor::begins_interval(double time) {
  const double interval = attached_.spec.interval;
  if (!start_time_) start_time_ = time;
  if (interval <= attached_.step) return true;
  const double slack = attached_.step / 100;  // For rounding in the Frames' times.
  const double current = std::floor((time - *start_time_ + slack) / interval);
  return std::exchange(last_interval_, current) != current;
}

void Sensor::observe(const Frame& frame) {
  has_reading_ = false;
  due_ = begins_interval(frame.time);
  if (due_) ++reading_index_;
  if (!parent_) {
    tracker_.observe(attached_.spec.mount, frame.time);
  } else if (index_of(*parent_) < frame.actors.size() && frame.state(*parent_).present) {
    tracker_.observe(frame.state(*parent_), frame.time);
  } else {
    due_ = false;
    tracker_ = {};
  }
}

void Sensor::read(const TownView& town, const Frame& frame, const Scene* scene) {
  const Transform mount = transform_of(attached_.spec.mount);
  reading_.tick = frame.tick;
  reading_.time = frame.time;
  reading_.transform = parent_ ? transform_of(frame.state(*parent_).pose) * mount : mount;
  has_reading_ = std::visit(Reader{*this, town, frame, scene}, attached_.spec.options);
}

}  // namespace roadtest::rig
