// The files are read back with the reader that was written against real servers' recordings.

#include "roadtest/carla/recorder.hpp"

#include <algorithm>

#include <gmock/gmock.h>

#include "roadtest/base/files.hpp"
#include "roadtest/carla/episode.hpp"
#include "roadtest/carla/maps.hpp"
#include "roadtest/dsl/check_trace.hpp"
#include "roadtest/map/generators.hpp"
#include "roadtest/map/opendrive.hpp"
#include "roadtest/runner/run.hpp"
#include "roadtest/trace/recording.hpp"
#include "support/files.hpp"

namespace roadtest::test {
namespace {

using namespace std::string_literals;
using carla::Id;

constexpr const char* recorded_car = "vehicle.lincoln.mkz_2020";

/// A straight road with a pole in its lane, and a light that governs no lane.
constexpr const char* road_with_a_pole = R"(<OpenDRIVE><header revMajor="1" revMinor="6"/>
  <road id="1" length="100" junction="-1">
    <planView><geometry s="0" x="0" y="0" hdg="0" length="100"><line/></geometry></planView>
    <lanes><laneSection s="0"><center><lane id="0" type="none"/></center>
      <right><lane id="-1" type="driving"><width sOffset="0" a="4" b="0" c="0" d="0"/></lane></right>
    </laneSection></lanes>
    <objects><object id="1" type="obstacle" s="50" t="-2" length="1" width="1" height="2"/></objects>
    <signals><signal id="7" s="90" t="-5" orientation="-" dynamic="yes" type="1000001">
      <validity fromLane="0" toLane="0"/></signal></signals>
  </road></OpenDRIVE>)";

/// A client's world that is being recorded.
struct RecordedWorld {
  explicit RecordedWorld(bool additional_data, std::string_view opendrive = to_opendrive(StreetOptions{}))
      : map_file(folder.write("street.xodr", opendrive)),
        run(carla::empty_scenario(std::make_shared<const Town>(load_opendrive(map_file)))),
        recorder(file, "street", additional_data) {}

  Id spawn(const std::string& blueprint, Vec3 at, carla::AttributeTexts attributes = {}) {
    return episode.spawn({blueprint, std::move(attributes)}, {at});
  }

  void tick(int count = 1) {
    for (int i = 0; i < count; ++i) {
      episode.prepare_tick();
      run.step();
      episode.observe();
      recorder.write(episode);
      live.push_back(run.frame());
    }
  }

  /// Ends the recording, and fills `facts` and `read`.
  void read_back() {
    recorder.finish();
    const std::unique_ptr<TraceReader> reader = open_trace(file);
    reader->use_map(episode.town().map());
    while (const Frame* frame = reader->next()) read.push_back(*frame);
    facts = dynamic_cast<const Recording&>(*reader).facts();
    channels = reader->header().channels;
    for (const Diagnostic& warning : reader->warnings()) ADD_FAILURE() << warning.message;
    ASSERT_EQ(read.size(), live.size());
  }

  const RecordedActor& recorded(Id id) const {
    return facts.actors.at(std::ranges::find(facts.actors, id, &RecordedActor::id) - facts.actors.begin());
  }

  CaseStatus verdict_on_collisions() const {
    const auto rules = folder.write("rules.yaml", "expect: [no_collision: hero]");
    return check_trace(file, rules, {.map = map_file.string()}).results.at(0).status();
  }

  std::string bytes() const { return read_file(file, 100'000'000); }

  TempDir folder;
  std::filesystem::path file = folder.path() / "run.log";
  std::filesystem::path map_file;
  roadtest::Run run;
  carla::Episode episode{run.actors()};
  carla::Recorder recorder;
  std::vector<Frame> live;
  std::vector<Frame> read;
  RecordingFacts facts;
  TraceChannels channels;
};

Id drive_hero(RecordedWorld& world, double steer = 0) {
  const Id hero = world.spawn(recorded_car, {30, 1.75, 0}, {{"role_name", "hero"}});
  world.episode.apply_control(hero, carla::VehicleControl{.throttle = 0.75, .steer = steer});
  return hero;
}

std::vector<Event> collisions_in(const std::vector<Frame>& frames) {
  std::vector<Event> found;
  for (const Frame& frame : frames) {
    for (const Event& event : frame.events) {
      if (std::holds_alternative<Collision>(event.what)) found.push_back(event);
    }
  }
  return found;
}

void expect_same_state(const ActorState& read, const ActorState& live) {
  EXPECT_EQ(read.present, live.present);
  EXPECT_LT(distance(read.pose.position, live.pose.position), 1e-4);
  EXPECT_NEAR(read.pose.yaw, live.pose.yaw, 1e-6);
  EXPECT_NEAR(read.pose.pitch, live.pose.pitch, 1e-6);
  EXPECT_LT(distance(read.velocity, live.velocity), 1e-5);
  EXPECT_NEAR(read.yaw_rate, live.yaw_rate, 1e-6);
  EXPECT_EQ(read.control, live.control);
  EXPECT_EQ(read.gear, live.gear);
}

TEST(Recorder, GivesBackTheFramesOfARun) {
  RecordedWorld world(true, to_opendrive(StreetOptions{.grade = 0.05, .lights = true}));
  drive_hero(world, 0.03125);
  const Id walker = world.spawn("walker.pedestrian.0001", {10, 4.5, 2});
  world.episode.apply_control(walker, carla::WalkerControl{.speed = 1.5});
  world.tick(100);
  world.read_back();

  EXPECT_EQ(world.facts.map, "street");
  EXPECT_EQ(world.channels, (TraceChannels{.plans = false}));
  EXPECT_GT(world.read.back().actors.at(0).speed(), 5);
  for (std::size_t i = 0; i < world.live.size(); ++i) {
    EXPECT_NEAR(world.read[i].time, 0.05 * static_cast<double>(i), 1e-9);
    for (const std::size_t actor : {0, 1})
      expect_same_state(world.read[i].actors.at(actor), world.live[i].actors[actor]);
  }
  EXPECT_EQ(world.recorded(1).role, "hero");
  EXPECT_EQ(world.recorded(1).blueprint, recorded_car);
  EXPECT_EQ(world.recorded(walker).kind, RecordedActor::Kind::walker);
}

TEST(Recorder, GivesBackTheLightsOfATown) {
  RecordedWorld world(true, *builtin_map("town"));
  world.tick(400);
  world.read_back();
  EXPECT_NE(world.read.front().lights, world.read.back().lights);
  for (std::size_t i = 0; i < world.live.size(); ++i) EXPECT_EQ(world.read[i].lights, world.live[i].lights);
  const auto light = std::ranges::find(world.facts.actors, RecordedActor::Kind::light, &RecordedActor::kind);
  ASSERT_TRUE(light != world.facts.actors.end() && light->timing);
  EXPECT_THAT((std::array{light->timing->green, light->timing->yellow, light->timing->red}),
              testing::ElementsAre(10, 3, 2));
  EXPECT_EQ(world.facts.packets.at(16), 1);
  EXPECT_EQ(world.facts.packets.at(17), 1);
}

TEST(Recorder, RecordsALightThatGovernsNoLane) {
  RecordedWorld world(false, road_with_a_pole);
  ASSERT_THAT(world.episode.town().map().signal_lines(), testing::IsEmpty());
  world.tick();
  world.read_back();
  EXPECT_TRUE(world.channels.lights);
  EXPECT_EQ(world.read[0].lights, world.live[0].lights);
}

TEST(Recorder, RecordsAdditionsAttachmentsAndRemovalsInTheirFrames) {
  RecordedWorld world(false);
  world.tick(2);
  const Id car = drive_hero(world);
  const Id sensor = world.episode.spawn({"sensor.other.collision"}, {{2, 0, 1}}, car);
  world.tick(2);
  world.episode.destroy(sensor);
  world.tick();
  world.episode.destroy(car);
  world.tick();
  world.read_back();

  EXPECT_EQ(world.recorded(car).added, 3);
  EXPECT_EQ(world.recorded(car).removed, 6);
  EXPECT_EQ(world.recorded(sensor).kind, RecordedActor::Kind::sensor);
  EXPECT_EQ(world.recorded(sensor).parent, car);
  EXPECT_EQ(world.recorded(sensor).removed, 5);
  EXPECT_LT(distance(world.recorded(sensor).pose.position, {32, 1.75, 1}), 0.1);
}

TEST(Recorder, RecordsSizesButNoOtherAdditionalDataUnlessAsked) {
  RecordedWorld world(false, to_opendrive(StreetOptions{.lights = true}));
  const Id box = world.spawn("static.prop.box", {60, 1.75, 0}, {{"role_name", ""}});
  drive_hero(world);
  world.tick(3);
  world.read_back();
  EXPECT_LT(distance(world.recorded(box).extent.value().half_size, {0.5, 0.5, 0.5}), 1e-6);
  EXPECT_EQ(world.read[0].actors.size(), 2);
  for (const int packet : {12, 14, 15, 16, 17}) EXPECT_FALSE(world.facts.packets.contains(packet)) << packet;
}

TEST(Recorder, RecordsPhysicsAtTheStartAndWhenTheyChange) {
  RecordedWorld world(true);
  const Id car = drive_hero(world);
  carla::PhysicsControl physics = world.episode.physics_control(car);
  physics.mass = 1234;
  physics.torque_curve = {{0, 300}, {5000, 400}};
  for (carla::WheelPhysics& wheel : physics.wheels) wheel.radius = 25;
  world.episode.apply_physics_control(car, physics);
  world.tick(5);
  physics.mass = 2000;
  world.episode.apply_physics_control(car, physics);
  world.tick(5);
  world.read_back();

  EXPECT_EQ(world.facts.packets.at(15), 2);
  const RecordedPhysics& first = world.recorded(car).physics.value();
  EXPECT_EQ(first.mass, 1234);
  EXPECT_EQ(first.torque_curve, physics.torque_curve);
  ASSERT_EQ(first.wheels.size(), 4);
  EXPECT_EQ(first.wheels[3].radius, 0.25);
  EXPECT_TRUE(first.wheels[3].longitudinal_stiffness);
  EXPECT_LT(distance(first.wheels[3].position, {30, 1.75, 0}), 2.5);
}

TEST(Recorder, RecordsACollisionThatNoSensorReports) {
  RecordedWorld world(false);
  world.spawn(recorded_car, {45, 1.75, 0});
  drive_hero(world);
  world.tick(100);
  world.read_back();
  const std::vector<Event> collisions = collisions_in(world.read);
  ASSERT_FALSE(collisions.empty());
  EXPECT_EQ(collisions.size(), collisions_in(world.live).size());
  EXPECT_EQ(collisions[0], (Event{ActorId{0}, Collision{ActorId{1}}}));
  EXPECT_EQ(world.verdict_on_collisions(), CaseStatus::failed);
}

TEST(Recorder, RecordsACollisionWithAMapObject) {
  RecordedWorld world(false, road_with_a_pole);
  drive_hero(world);
  world.tick(100);
  world.read_back();
  EXPECT_THAT(collisions_in(world.read), testing::Contains(Event{ActorId{0}, Collision{}}));
  EXPECT_EQ(world.verdict_on_collisions(), CaseStatus::failed);
}

TEST(Recorder, AFrictionTriggerAndACarUnderTheMapAreNotInTheWay) {
  RecordedWorld world(true);
  drive_hero(world);
  world.spawn("static.trigger.friction", {40, 1.75, 0},
              {{"extent_x", "100"}, {"extent_y", "100"}, {"extent_z", "100"}});
  world.spawn(recorded_car, {45, 1.75, -2.5});
  world.tick(100);
  world.read_back();
  ASSERT_EQ(world.read.back().actors.size(), 2);
  EXPECT_GT(world.read.back().actors[0].pose.position.x, 50);
  EXPECT_FALSE(world.read.back().actors[1].present);
  EXPECT_EQ(world.verdict_on_collisions(), CaseStatus::passed);
}

TEST(Recorder, SpeedsSurviveAChangeOfStepWithNoVelocities) {
  RecordedWorld world(false);
  world.episode.hold_velocity(drive_hero(world), Vec3{10, 0, 0});
  world.tick(11);
  world.episode.set_step(0.02);
  world.tick(10);
  world.read_back();
  EXPECT_FALSE(world.facts.late_poses);
  EXPECT_NEAR(world.read.back().time, 10 * 0.05 + 10 * 0.02, 1e-9);
  for (std::size_t i = 2; i < world.read.size(); ++i)
    EXPECT_NEAR(world.read[i].actors[0].speed(), 10, 0.01) << i;
}

/// The reader skips these fields, so they are compared with bytes written out from the format's description.
TEST(Recorder, WritesDurationsAttributesLampsAndWalkersSpeeds) {
  RecordedWorld world(false);
  const Id car = world.spawn(recorded_car, {30, 1.75, 0}, {{"color", "1,2,3"}});
  world.episode.set_light_flags(car, 8);
  const Id walker = world.spawn("walker.pedestrian.0001", {10, 4.5, 1});
  world.episode.set_step(0.0625);
  world.episode.set_walker_state(walker, {{10, 4.5, 0}}, 2);
  world.tick(2);
  world.recorder.write(world.episode);
  world.read_back();

  const std::string bytes = world.bytes();
  const auto has = [&](const std::string& part) { return bytes.find(part) != std::string::npos; };
  EXPECT_TRUE(bytes.starts_with("\1\0\16\0CARLA_RECORDER\0\0\0\0\0\0\0\0\6\0street"s));
  EXPECT_TRUE(has("\0\x18\0\0\0\1\0\0\0\0\0\0\0\0\0\0\0\0\0\xB0\x3F"s)) << "frame 1 lasts 0.0625 s";
  EXPECT_TRUE(has("\0\x18\0\0\0\2\0\0\0\0\0\0\0\0\0\0\0\0\0\xF0\xBF"s)) << "the last frame lasts -1";
  EXPECT_TRUE(has("\4\5\0color\5\0"s + "1,2,3"));
  EXPECT_TRUE(has("\x0A\x0A\0\0\0\1\0\1\0\0\0\x08\0\0\0"s)) << "actor 1 has its brake lamp on";
  EXPECT_TRUE(has("\x09\x0A\0\0\0\1\0\2\0\0\0\0\0\x48\x43"s)) << "actor 2 walks at 200 cm/s";
}

TEST(Recorder, TheSameEpisodeGivesTheSameBytes) {
  const auto record = [] {
    RecordedWorld world(true);
    drive_hero(world, 0.1);
    world.tick(20);
    world.read_back();
    return world.bytes();
  };
  const std::string first = record();
  EXPECT_TRUE(first == record());
}

TEST(Recorder, LeavesNoFileUnlessFinished) {
  const TempDir folder;
  {
    const carla::Recorder dropped(folder.path() / "run.log", "street", false);
  }
  EXPECT_TRUE(std::filesystem::is_empty(folder.path()));
  EXPECT_THROW(carla::Recorder(folder.write("file", "") / "run.log", "street", false), InputError);
}

class ReferenceRecorder : public NeedsReferenceData, public testing::WithParamInterface<std::string> {};

TEST_P(ReferenceRecorder, GivesBackEveryLight) {
  RecordedWorld world(true,
                      read_file(reference_dir() / "maps" / "carla" / (GetParam() + ".xodr"), 100'000'000));
  world.episode.set_step(0.1);
  world.tick(300);
  world.read_back();
  EXPECT_TRUE(world.channels.lights);
  for (std::size_t i = 0; i < world.live.size(); ++i) ASSERT_EQ(world.read[i].lights, world.live[i].lights);
}

INSTANTIATE_TEST_SUITE_P(, ReferenceRecorder,
                         testing::Values("Town01", "Town02", "Town03", "Town04", "Town05", "Town10HD"),
                         [](const auto& town) { return town.param; });

}  // namespace
}  // namespace roadtest::test
