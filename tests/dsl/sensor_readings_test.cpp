// What a `process` agent is given of its actor's sensors.

#include <cstring>
#include <fstream>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "roadtest/base/files.hpp"
#include "roadtest/runner/run.hpp"
#include "roadtest/sensors/sensor_rig.hpp"
#include "scenarios.hpp"
#include "support/files.hpp"
#include "support/xosc_text.hpp"

namespace roadtest::test::sensor_readings {
namespace {

using Json = nlohmann::json;

/// Saves each line and the memory under the line's number, then runs its arguments. It closes the descriptors
/// that it may have inherited, as a wrapper might.
constexpr std::string_view saving_program = R"(exec 4>&- 5>&- 6>&- 7>&- 8>&- 9>&-
n=0
while read -r line; do
  printf '%s\n' "$line" > $n.json
  memory=${line#*'"path":"'}; memory=${memory%%'"'*}
  case $memory in /proc/*) cat $memory > $n.bin; eval "$1";; esac
  n=$((n + 1))
  echo '{"acceleration": 1, "curvature": 0.01}'
done
)";

constexpr std::string_view every_kind =
    "{depth: {type: depth, width: 8, height: 6, sensor_tick: 0.1 s}, gps: {type: gnss, noise_lat_stddev: "
    "1e-7}, imu: imu, "
    "lidar: {type: lidar, channels: 4, points_per_second: 2000, rotation_frequency: 3, range: 30}, "
    "near: {type: obstacle, distance: 20, only_dynamics: true}, radar: {type: radar, points_per_second: "
    "200}, "
    "tags: {type: semantic_lidar, channels: 3, points_per_second: 100}}";

class SensorReadings : public testing::Test {
 protected:
  struct Told {
    Json line;
    std::string memory;

    std::string bytes_of(const std::string& sensor) const {
      const Json& entry = line.at("sensors").at(sensor);
      return memory.substr(entry.at("offset"), entry.at("size"));
    }
  };

  /// Runs a scenario on a short street. In `text`, AGENT stands for the saving program.
  void run(std::string text, std::string_view each_tick = "true", std::string_view more_keys = "") {
    folder.write("save.sh", saving_program);
    text.replace(text.find("AGENT"), std::strlen("AGENT"),
                 fmt::format("{{type: process, command: [sh, save.sh, '{}']{}}}", each_tick, more_keys));
    if (!text.starts_with("extends"))
      text += "\nmap: {street: {length: 60 m}}\nscenery: false\nexpect: [always: time >= 0]";
    text += "\nduration: 0.4 s";
    const Case test = parse_cases(text, folder.path() / "case.yaml", towns, {.allow_exec = true}).at(0);
    scenario = std::make_shared<Scenario>(test.build());
    roadtest::Run simulation(scenario);
    for (frames = {simulation.frame()}; !simulation.over(); frames.push_back(simulation.frame()))
      simulation.step();
    EXPECT_EQ(failures(simulation.conclude({})), "");

    for (int n = 0; exists(folder.path() / fmt::format("{}.json", n)); ++n) {
      const Json line = Json::parse(std::ifstream(folder.path() / fmt::format("{}.json", n)));
      const auto memory = folder.path() / fmt::format("{}.bin", n);
      told[line.at("tick")] = {line, exists(memory) ? read_file(memory, 1'000'000) : ""};
    }
  }

  /// Compares what the program was told from `first_tick` on with what a rig makes of the Frames alone.
  void expect_readings_of_the_trace(std::int64_t first_tick) {
    SensorRig rig(*scenario->town);
    AppearanceState appearance;
    std::map<std::string, SensorId> ids;
    for (const Frame& frame : frames) {
      appearance.observe(frame);
      for (const Event& event : frame.events) {
        if (const auto* sensor = std::get_if<SensorAttached>(&event.what))
          ids[sensor->spec.name] = rig.attach(*sensor, event.actor);
      }
      rig.observe(frame);
      if (frame.tick < first_tick || !told.contains(frame.tick)) continue;
      rig.read(frame, appearance);
      for (const auto& [name, id] : ids) expect_told(told.at(frame.tick), name, rig.reading(id));
    }
    EXPECT_TRUE(told.contains(frames.back().tick - 1));
  }

  static void expect_told(const Told& tick, const std::string& name, const Reading* reading) {
    SCOPED_TRACE(fmt::format("{} on tick {}", name, tick.line.at("tick").dump()));
    ASSERT_EQ(tick.line.at("sensors").contains(name), reading != nullptr);
    if (reading == nullptr) return;
    const Json& entry = tick.line["sensors"][name];
    EXPECT_EQ(entry["pose"]["x"], reading->transform.position.x);
    if (const auto* place = std::get_if<GeoLocation>(&reading->data)) {
      EXPECT_EQ(entry["latitude"], place->latitude);
    } else if (const auto* imu = std::get_if<ImuSample>(&reading->data)) {
      EXPECT_EQ(entry["accelerometer"][0], imu->accelerometer.x);
    } else if (entry.contains("size")) {
      const std::span<const std::byte> bytes = raw_data(*reading);
      EXPECT_EQ(tick.bytes_of(name),
                std::string_view(reinterpret_cast<const char*>(bytes.data()), bytes.size()));
      EXPECT_EQ(entry["shape"][0].get<std::size_t>() * entry["shape"][1].get<std::size_t>() * 4,
                bytes.size());
    }
  }

  static std::string ego_with(std::string_view sensors) {
    return fmt::format("at: {{road: 1, lane: -1, s: 10}}, speed: 5 m/s, agent: AGENT, sensors: {}", sensors);
  }

  TempDir folder;
  TownCache towns;
  std::shared_ptr<const Scenario> scenario;
  std::vector<Frame> frames;
  std::map<std::int64_t, Told> told;  ///< By tick.
};

TEST_F(SensorReadings, AnActorWithNoSensorsGetsNoNewKeys) {
  run("actors: {ego: {" + ego_with("{}") + "}}");
  EXPECT_FALSE(told.at(0).line.contains("sensors"));
  EXPECT_FALSE(told.at(0).line.contains("sensor_memory"));
}

TEST_F(SensorReadings, ACameraThatLooksDownMeasuresItsHeight) {
  run("actors: {ego: {" +
      ego_with("{down: {type: depth, at: [5, 0, 3], pitch: -90, width: 4, height: 2, fov: 10}}") + "}}");
  const Json& entry = told.at(0).line["sensors"]["down"];
  EXPECT_EQ(entry["type"], "depth");
  EXPECT_EQ(entry["shape"], Json({2, 4, 4}));
  EXPECT_EQ(entry["fov"], 10);
  EXPECT_NEAR(entry["pose"]["pitch"], -90, 1e-6);
  const std::string bytes = told.at(0).bytes_of("down");
  const auto byte = [&](std::size_t index) { return static_cast<std::uint8_t>(bytes.at(index)); };
  EXPECT_NEAR(depth_of({.b = byte(0), .g = byte(1), .r = byte(2)}), 3, 1e-3);
}

TEST_F(SensorReadings, AreThoseOfTheTraceAlsoAfterSomethingElseHadThePedals) {
  run("actors: {ego: {" + ego_with(every_kind) +
      "}, van: {at: {ahead_of: ego, gap: 10}}}\n"
      "events: [{when: time > 0.07, action: {set_control: {actor: ego, brake: 1, duration: 0.15 s}}}]");
  EXPECT_FALSE(told.contains(3));
  EXPECT_EQ(told.at(0).line["sensors"].size(), 7);
  EXPECT_EQ(told.at(0).line["sensors"]["near"]["other"], "van");
  EXPECT_FALSE(told.at(1).line["sensors"].contains("depth"));
  expect_readings_of_the_trace(0);
}

TEST_F(SensorReadings, AreThoseOfTheTraceOnTheTickOfAnAction) {
  run("actors: {ego: {" +
      ego_with("{front: {type: rgb, width: 16, height: 12}, near: {type: obstacle, distance: 20}}") +
      "}, van: {at: {ahead_of: ego, gap: 12}}}\n"
      "events: [{when: time > 0.07, action: {spawn: {name: car, at: {ahead_of: ego, gap: 4}}}},\n"
      "  {when: time > 0.17, action: {destroy: car}}, {when: time > 0.27, action: {set_weather: WetNight}}]");
  EXPECT_EQ(told.at(2).line["sensors"]["near"]["other"], "van");
  EXPECT_EQ(told.at(4).line["sensors"]["near"]["other"], "car");
  expect_readings_of_the_trace(0);
}

TEST_F(SensorReadings, SensingGoesOnWhileSomethingElseHasThePedals) {
  run("actors: {ego: {at: {road: 1, lane: -1, s: 10}, agent: AGENT}}\n"
      "events: [{when: time > 0.07, action: {set_control: {actor: ego, brake: 1, duration: 0.15 s}}}]",
      "true", ", sensing: {latency: 0.1 s}");
  EXPECT_FALSE(told.contains(3));
  EXPECT_EQ(told.at(5).line["actors_time"], 0.15);
}

TEST_F(SensorReadings, ASpawnedActorHasThemFromItsFirstFrame) {
  run("events: [{when: time > 0.07, action: {spawn: {name: ego, " + ego_with(every_kind) + "}}}]");
  EXPECT_EQ(told.at(2).line["sensors"], Json::object());
  EXPECT_TRUE(told.at(3).line["sensors"].contains("depth"));
  expect_readings_of_the_trace(0);
}

TEST_F(SensorReadings, SoHasAnEntityThatIsHandedOverLate) {
  using namespace xosc;
  const char* activate =
      "<PrivateAction><ActivateControllerAction longitudinal='true' lateral='true'/></PrivateAction>";
  for (const auto& [time, tick] : {std::pair("0.15", 3), {"0.05", 1}}) {
    folder.write("a.xosc", Parts{.init = initially("Ego", on_lane("10") + speed("5")),
                                 .stories = story_of(maneuver(event("go", activate, at_time(time))))}
                               .text());
    told.clear();
    run(
        fmt::format("extends: a.xosc\nmap: {{street: {{length: 60 m}}}}\nscenery: false\nactors: {{Ego: "
                    "{{agent: AGENT, sensors: {}}}}}",
                    every_kind));
    EXPECT_EQ(told.begin()->first, tick);
    EXPECT_EQ(told.at(tick).line["sensors"], Json::object());
    expect_readings_of_the_trace(tick + 1);
  }
}

TEST_F(SensorReadings, AProgramThatWritesToTheMemoryOrTruncatesItChangesNothing) {
  run("actors: {ego: {" + ego_with(every_kind) + "}}",
      "(echo scribbled over it 1<> $memory; true > $memory) 2> /dev/null");
  expect_readings_of_the_trace(0);
  EXPECT_EQ(told.at(5).memory.size(), told.at(0).line["sensor_memory"]["size"]);
}

TEST(SensorReadingsSoak, TheExampleStopsUnlessFogHidesTheCar) {
  const auto file = source_dir() / "examples/red_car.yaml";
  const std::vector<CaseResult> results =
      run_all(read_file(file, 10'000), file, {.set = {"fog=[0, 100]"}, .allow_exec = true});
  EXPECT_EQ(failures(results.at(0)), "");
  EXPECT_THAT(failures(results.at(1)), testing::HasSubstr("no_collision"));
}

TEST(SensorReadingsSoak, TheExampleDoesNotTakeABlueCarsLampsForARedCar) {
  const std::vector<CaseResult> results =
      run_all("{extends: red_car.yaml, actors: {stalled: {colour: [0, 0, 255]}}}",
              source_dir() / "examples/blue_car.yaml", {.allow_exec = true});
  EXPECT_THAT(failures(results.at(0)), testing::HasSubstr("no_collision"));
}

}  // namespace
}  // namespace roadtest::test::sensor_readings
