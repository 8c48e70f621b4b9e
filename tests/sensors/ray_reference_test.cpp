#include <algorithm>
#include <cmath>
#include <cstring>

#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include "roadtest/base/files.hpp"
#include "roadtest/sensors/geolocation.hpp"
#include "roadtest/sensors/lidar.hpp"
#include "roadtest/sensors/mesh_builder.hpp"
#include "roadtest/sensors/ray_caster.hpp"
#include "roadtest/sensors/town_scene.hpp"
#include "support/files.hpp"
#include "two_cars.hpp"

namespace roadtest::ray_reference_test {
namespace {

using ReferenceRaySensors = test::NeedsReferenceData;

std::string sample(const std::string& name) {
  return read_file(test::reference_dir() / "sensors" / name, 1 << 24);
}
Map carla_map(const std::string& name) {
  return load_opendrive(test::reference_dir() / "maps/carla" / (name + ".xodr"));
}

TEST_F(ReferenceRaySensors, GeolocationMatchesBothOfCarlasPackages) {
  const auto maps = nlohmann::json::parse(sample("geolocation.json")).at("maps");
  double worst = 0;
  int count = 0;
  for (const auto& [name, answers] : maps.items()) {
    const Map map = carla_map(name);
    for (const auto& answer : answers.at("cases")) {
      const auto [x, y, z] = answer.at("location").get<std::array<double, 3>>();
      for (const auto& [version, projection] : {std::pair("0.9.16", GeoProjection::carla_0_9_16),
                                                std::pair("0.9.15", GeoProjection::carla_0_9_15)}) {
        const auto [latitude, longitude, altitude] = answer.at(version).get<std::array<double, 3>>();
        const GeoLocation ours = geolocation(map, {x, y, z}, projection);
        worst = std::max({worst, std::abs(ours.latitude - latitude), std::abs(ours.longitude - longitude)});
        EXPECT_EQ(ours.altitude, altitude);
        ++count;
      }
    }
  }
  EXPECT_EQ(count, 300);
  EXPECT_LT(worst, 2e-13);
  RecordProperty("worst_degrees", testing::PrintToString(worst));
}

/// The semantic lidar of SELMA's sample, which turns once in a tick.
struct Selma {
  static constexpr std::uint8_t road = 7;
  static constexpr int rays = 1563;

  Selma() {
    const auto lidar = nlohmann::json::parse(sample("town01_selma/scene.json")).at("lidar_top");
    sweep = {{.channels = 64, .range = 100, .points_per_second = 1e6},
             transform_of(Mount{.position = {lidar.at("x"), lidar.at("y"), lidar.at("z")},
                                .yaw = from_degrees(lidar.at("yaw"))}),
             0.1};
    const std::string file = sample("town01_selma/lidar_top.ply");
    constexpr std::string_view header_end = "end_header\r\n";
    for (std::size_t at = file.find(header_end) + header_end.size(); at + 17 <= file.size(); at += 17) {
      std::array<float, 3> xyz{};
      std::memcpy(xyz.data(), &file[at], sizeof xyz);
      points.emplace_back(Vec3{xyz[0], xyz[1], xyz[2]}, file[at + 16]);
    }
  }

  LidarSweep sweep;
  std::vector<std::pair<Vec3, std::uint8_t>> points;  ///< With their tags.
};

TEST_F(ReferenceRaySensors, EachPointOfARealLidarLiesOnOneOfOurRaysInOrder) {
  Selma selma;
  ASSERT_EQ(selma.points.size(), 89'890U);
  // Inside this room every ray hits.
  MeshBuilder room;
  for (const Vec3 out : {Vec3{1, 0, 0}, Vec3{-1, 0, 0}, Vec3{0, 1, 0}, Vec3{0, -1, 0}, Vec3{0, 0, -1}})
    room.box({.centre = out * 40, .half_size = Vec3{30, 30, 30}}, {Tag::wall});
  const StaticLayer layer(room.chunks());
  selma.sweep.pose = {};
  PointCloud<SemanticLidarPoint> ours;
  scan_lidar({.layers = {&layer}}, selma.sweep, ours);
  ASSERT_EQ(ours.counts, std::vector<std::uint32_t>(64, Selma::rays));

  double worst = 0;
  std::size_t next = 0;
  for (const auto& [point, tag] : selma.points) {
    double angle = infinity;
    while (angle > from_degrees(0.05)) {
      ASSERT_LT(next, ours.points.size());
      const SemanticLidarPoint& ray = ours.points[next++];
      angle = distance(normalized(point), normalized(Vec3{ray.x, ray.y, ray.z}));
    }
    worst = std::max(worst, angle);
  }
  RecordProperty("worst_degrees", testing::PrintToString(to_degrees(worst)));
}

TEST_F(ReferenceRaySensors, ALidarsRoadPointsLieWhereARealOnesDo) {
  const Selma selma;
  const Map map = carla_map("Town01");
  const TownScene town(map);
  const Scene scene{.layers = {&town.roads()}};
  const Transform& pose = selma.sweep.pose;

  PointCloud<SemanticLidarPoint> ours;
  scan_lidar(scene, selma.sweep, ours);
  double highest = 0;
  rig_test::Moments on_a_lane;
  for (const SemanticLidarPoint& point : ours.points) {
    if (static_cast<Tag>(point.tag) != Tag::road) continue;
    const Vec3 place = pose.to_parent({point.x, point.y, point.z});
    highest = std::max(highest, std::abs(place.z));
    on_a_lane.add(map.lane_under(place, driving_lanes) ? 1 : 0);
  }
  EXPECT_GT(on_a_lane.count, 10'000);
  EXPECT_LT(highest, 1e-3);
  EXPECT_GE(on_a_lane.mean(), 0.97);

  RayCaster caster(scene);
  rig_test::Moments agrees;
  std::vector<double> errors;
  for (const auto& [point, tag] : selma.points) {
    if (tag != Selma::road) continue;
    const std::optional<RayHit> hit =
        caster.cast({pose.position, pose.direction_to_parent(normalized(point))});
    const bool is_road = hit && hit->tag == Tag::road;
    agrees.add(is_road ? 1 : 0);
    if (is_road) errors.push_back(std::abs(hit->distance - length(point)));
  }
  std::ranges::sort(errors);
  const double typical_error = errors.at(errors.size() / 2);
  EXPECT_GE(agrees.mean(), 0.97);
  EXPECT_LT(typical_error, 2e-3);
  RecordProperty("highest", testing::PrintToString(highest));
  RecordProperty("on_a_lane", testing::PrintToString(on_a_lane.mean()));
  RecordProperty("real_road_that_is_ours", testing::PrintToString(agrees.mean()));
  RecordProperty("median_range_error", testing::PrintToString(typical_error));
}

}  // namespace
}  // namespace roadtest::ray_reference_test
