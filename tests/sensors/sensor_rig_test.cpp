#include "roadtest/sensors/sensor_rig.hpp"

#include <cmath>
#include <set>

#include <gtest/gtest.h>
#include <tbb/global_control.h>
#include <tbb/task_arena.h>

#include "two_cars.hpp"

namespace roadtest::sensor_rig_test {
namespace {

using namespace rig_test;

constexpr Mount roof{{0, 0, 2}};
constexpr LidarOptions small_lidar{
    .channels = 8, .range = 40, .points_per_second = 16'000, .noise_stddev = 0.1};

/// The ticks among the first `count` on which an IMU with this interval reads.
std::vector<int> due_ticks(double interval, int count, int attached_at = 0) {
  TwoCars cars;
  for (int i = 0; i < attached_at; ++i) cars.tick();
  const SensorId imu = cars.attach({"imu", ImuOptions{}, {}, interval});
  std::vector<int> ticks;
  for (int i = attached_at; i < count; ++i) {
    cars.tick();
    if (cars.rig.reading(imu) != nullptr) ticks.push_back(i);
  }
  return ticks;
}

TEST(SensorRig, ReadsAtOnceAndThenOnceInEachInterval) {
  EXPECT_EQ(due_ticks(0, 3), (std::vector{0, 1, 2}));
  EXPECT_EQ(due_ticks(0.01, 3), (std::vector{0, 1, 2}));
  EXPECT_EQ(due_ticks(1, 50), (std::vector{0, 20, 40}));
  EXPECT_EQ(due_ticks(0.15, 15, 7), (std::vector{7, 10, 13}));
  EXPECT_EQ(due_ticks(0.075, 8), (std::vector{0, 2, 3, 5, 6}));
  EXPECT_EQ(due_ticks(0.1F, 1001).back(), 1000) << "CARLA's attributes are floats";
}

TEST(SensorRig, ASlowedLidarGoesOnWhereItsLastReadingEnded) {
  TwoCars cars;
  const SensorId lidar = cars.attach({"top", small_lidar, roof, 2 * time_step});
  for (const double angle : {pi, 0.0, pi}) {
    cars.tick();
    EXPECT_EQ(cars.data<PointCloud<LidarPoint>>(lidar).horizontal_angle, angle);
    cars.tick();
  }
}

TEST(SensorRig, GivesTheSensorsPlaceInTheWorld) {
  TwoCars cars;
  cars.state(ego).pose = {{10, 20, 1}, pi / 2};
  const SensorId carried = cars.attach({"carried", GnssOptions{}, {{2, 1, 3}}});
  const SensorId fixed = cars.rig.attach({{"fixed", GnssOptions{}, {{2, 1, 3}}}}, std::nullopt);
  cars.tick();
  EXPECT_LT(distance(cars.rig.reading(carried)->transform.position, {9, 22, 4}), 1e-12);
  EXPECT_EQ(cars.rig.reading(fixed)->transform.position, (Vec3{2, 1, 3}));
  cars.rig.set_mount(carried, {{-5, 0, 0}});
  EXPECT_THROW(cars.rig.set_mount(carried, {{infinity, 0, 0}}), InputError);
  cars.tick();
  EXPECT_LT(distance(cars.rig.reading(carried)->transform.position, {10, 15, 1}), 1e-12);
  EXPECT_EQ(cars.rig.reading(carried)->tick, 1);
  EXPECT_EQ(cars.rig.reading(carried)->time, time_step);
}

TEST(SensorRig, HasNoReadingUnlessOneWasTaken) {
  TwoCars cars;
  const SensorId imu = cars.attach({"imu", ImuOptions{}});
  const SensorId early = cars.rig.attach({{"early", ImuOptions{}}}, ActorId{9});
  const auto reads = [&](bool read = true) {
    cars.tick(read);
    return cars.rig.reading(imu) != nullptr;
  };
  EXPECT_TRUE(reads());
  EXPECT_EQ(cars.rig.reading(early), nullptr);
  EXPECT_FALSE(reads(false));
  cars.rig.set_listening(imu, false);
  EXPECT_FALSE(reads());
  cars.rig.set_listening(imu, true);
  cars.state(ego).present = false;
  EXPECT_FALSE(reads());
  cars.state(ego).present = true;
  EXPECT_TRUE(reads());
  cars.rig.detach(imu);
  EXPECT_NE(cars.attach({"next", ImuOptions{}}), imu);
  EXPECT_FALSE(reads());
}

TEST(SensorRig, BuildsNoSceneUntilASensorNeedsOne) {
  struct CountingTown : MapTown {
    using MapTown::MapTown;
    const Map& map() const override {
      ++uses;
      return MapTown::map();
    }
    mutable int uses = 0;
  };
  const CountingTown town(test::map_of({}));
  SensorRig rig(town);
  rig.attach({{"imu", ImuOptions{}}}, std::nullopt);
  rig.attach({{"gnss", GnssOptions{}}}, std::nullopt);
  const SensorId radar = rig.attach({{"radar", RadarOptions{}}}, std::nullopt);
  rig.set_listening(radar, false);
  rig.observe({});
  rig.read({}, {});
  EXPECT_EQ(town.uses, 1) << "only for the GNSS's origin";
  rig.set_listening(radar, true);
  rig.read({}, {});
  EXPECT_GT(town.uses, 2);
}

/// The digests of five sensors' readings at tick 3.
std::vector<std::string> last_readings(bool reads_each_tick, int threads) {
  TwoCars cars;
  const std::vector<SensorId> sensors{
      cars.attach({"rgb", CameraOptions{.width = 32, .height = 24}, roof}),
      cars.attach({"depth", CameraOptions{CameraKind::depth, 32, 24}, roof}),
      cars.attach({"lidar", small_lidar, roof}),
      cars.attach({"labels", LidarOptions{.semantic = true, .channels = 4, .points_per_second = 8000}, roof}),
      cars.attach({"radar", RadarOptions{}, roof})};
  const tbb::global_control allowed(tbb::global_control::max_allowed_parallelism, threads);
  tbb::task_arena(threads).execute([&] {
    for (int i = 0; i <= 3; ++i) {
      cars.state(ego).pose.position.x += 0.5;
      cars.state(ego).velocity.x = 10;
      cars.tick(reads_each_tick || i == 3);
    }
  });
  std::vector<std::string> digests;
  for (const SensorId sensor : sensors) {
    const std::span<const std::byte> bytes = raw_data(*cars.rig.reading(sensor));
    EXPECT_FALSE(bytes.empty());
    digests.push_back(digest(bytes));
  }
  return digests;
}

TEST(SensorRig, GivesTheSameBytesOnAnyThreadsAndWhenReadingsAreSkipped) {
  const std::vector<std::string> expected = last_readings(true, 1);
  EXPECT_EQ(last_readings(false, 1), expected);
  EXPECT_EQ(last_readings(true, 4), expected);
}

TEST(SensorRig, NoiseFollowsTheSeedsTheNamesAndTheTick) {
  const auto noise = [](std::uint64_t seed, std::uint64_t noise_seed, const char* name, ActorId parent,
                        int ticks) {
    TwoCars cars;
    const SensorId imu = cars.rig.attach({{name, ImuOptions{{1, 1, 1}}, {}, 0, noise_seed}, seed}, parent);
    for (int i = 0; i < ticks; ++i) cars.tick();
    return cars.data<ImuSample>(imu).accelerometer.x;
  };
  EXPECT_EQ(noise(1, 0, "a", ego, 1), noise(1, 0, "a", ego, 1));
  const std::set draws{noise(1, 0, "a", ego, 1), noise(2, 0, "a", ego, 1),  noise(1, 1, "a", ego, 1),
                       noise(1, 0, "b", ego, 1), noise(1, 0, "a", lead, 1), noise(1, 0, "a", ego, 2)};
  EXPECT_EQ(draws.size(), 6U);
}

TEST(SensorRig, RawDataHasCarlasLayouts) {
  const auto size_of = [](auto data) { return raw_data({.data = std::move(data)}).size(); };
  EXPECT_EQ(size_of(Image{2, 1, {{}, {}}}), 8U);
  EXPECT_EQ(size_of(PointCloud<LidarPoint>{.points = {{}, {}}}), 32U);
  EXPECT_EQ(size_of(PointCloud<SemanticLidarPoint>{.points = {{}, {}}}), 48U);
  EXPECT_EQ(size_of(RadarScan{{{}, {}}}), 32U);
  EXPECT_EQ(size_of(ImuSample{}), 0U);
}

TEST(SensorRig, ASemanticLidarSeesItsOwnCarAndReportsTheGivenIds) {
  TwoCars cars;
  const SensorId lidar =
      cars.attach({"top", LidarOptions{.semantic = true, .range = 40, .rotation_frequency = 20}, roof});
  cars.tick(false);
  cars.rig.read(cars.frame, cars.appearance, std::array{41U, 42U});
  std::set<std::uint32_t> ids;
  for (const SemanticLidarPoint& point : cars.data<PointCloud<SemanticLidarPoint>>(lidar).points) {
    ids.insert(point.id);
    ASSERT_EQ(point.id != 0, static_cast<Tag>(point.tag) == Tag::car);
  }
  EXPECT_EQ(ids, (std::set{0U, 41U, 42U}));
}

TEST(SensorRig, ARadarKnowsItsOwnVelocityAtOnceAndAtAnyInterval) {
  TwoCars cars;
  // It looks to the right from 3 m ahead, where the turn adds 3 x 0.2 m/s.
  const SensorId radar = cars.attach({"side", RadarOptions{0, 0}, {{3, 0, 0.5}, 0, pi / 2}, 3 * time_step});
  cars.state(ego).velocity = {10, 1, 0};
  cars.state(ego).yaw_rate = 0.2;
  cars.state(lead).pose.position = {23, 8, 0};
  cars.state(lead).velocity = {7, 4, 0};
  for (int i = 0; i < 4; ++i) {
    cars.state(ego).pose.position = Vec3{20, 1.75, 0} + cars.state(ego).velocity * (i * time_step);
    cars.tick();
    if (i % 3 != 0) continue;
    EXPECT_NEAR(cars.data<RadarScan>(radar).detections.at(0).velocity, 4 - 1 - 0.6, 1e-6);
  }
}

TEST(SensorRig, AnObstacleSensorIgnoresItsParentAndReportsOnlyAContact) {
  TwoCars cars;
  const Mount behind{{-5, 0, 0.6}};
  const Mount dipped{{0, 0, 1}, -pi / 6};
  const SensorId far = cars.attach({"far", ObstacleOptions{30}, behind});
  const SensorId near = cars.attach({"near", ObstacleOptions{20}, behind});
  const SensorId down = cars.attach({"down", ObstacleOptions{}, dipped});
  const SensorId dynamic = cars.attach({"dynamic", ObstacleOptions{.only_dynamics = true}, dipped});
  cars.tick();
  EXPECT_EQ(cars.data<ObstacleHit>(far).other, lead);
  EXPECT_NEAR(cars.data<ObstacleHit>(far).distance, 25 - 2.4 - 0.5, 0.1) << "the body is inside its box";
  EXPECT_EQ(cars.rig.reading(near), nullptr);
  EXPECT_EQ(cars.data<ObstacleHit>(down).other, std::nullopt);
  EXPECT_EQ(cars.data<ObstacleHit>(down).tag, Tag::road);
  EXPECT_NEAR(cars.data<ObstacleHit>(down).distance, 1, 1e-9);
  EXPECT_EQ(cars.rig.reading(dynamic), nullptr);
}

}  // namespace
}  // namespace roadtest::sensor_rig_test
