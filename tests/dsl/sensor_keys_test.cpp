// The keys `weather`, `scenery`, `sensors` and `colour`, from the file to the World and the trace.

#include <fmt/core.h>

#include "roadtest/dsl/from_trace.hpp"
#include "roadtest/dsl/template.hpp"
#include "roadtest/runner/actor_manager.hpp"
#include "roadtest/runner/run.hpp"
#include "roadtest/trace/trace.hpp"
#include "scenarios.hpp"
#include "support/files.hpp"
#include "support/xosc_text.hpp"

namespace roadtest::test::sensor_keys {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

/// `ego` is the rest of that actor's mapping, from line 7 on, and `more` follows it.
std::string street(std::string_view ego, std::string_view more = "") {
  return fmt::format(R"(map: {{street: {{length: 100 m}}}}
duration: 0.5 s
expect: [no_collision: ego]
actors:
  ego:
    at: {{road: 1, lane: -1, s: 10}}
    {}
{})",
                     ego, more);
}

class SensorKeys : public testing::Test {
 protected:
  Scenario load(const std::string& text, const char* name = "case.yaml", const LoadOptions& options = {}) {
    return parse_cases(text, folder.path() / name, towns, options).at(0).build();
  }
  roadtest::Run start(const std::string& text) {
    return roadtest::Run(std::make_shared<Scenario>(load(text)));
  }
  Weather weather_of(std::string_view value) {
    return load(street("", fmt::format("weather: {}", value))).weather.value();
  }
  SensorSpec sensor_of(std::string_view value) {
    return load(street(fmt::format("sensors: {{s: {}}}", value))).actors.at(0).sensors.at(0);
  }
  static const AppearanceState& appearance(roadtest::Run& run) { return run.actors().world().appearance(); }

  /// Runs the scenario, and returns its trace's file.
  std::filesystem::path record(const std::string& text) {
    roadtest::Run run = start(text);
    const auto writer = create_trace(folder.path() / "run.trace", {});
    for (writer->write(run.frame()); !run.over(); writer->write(run.frame())) run.step();
    writer->finish();
    return folder.path() / "run.trace";
  }

  std::vector<std::string> warnings(const std::string& text, std::vector<std::string> agents = {}) {
    std::vector<std::string> found;
    const auto note = [&](const Diagnostic& warning) { found.push_back(warning.message); };
    parse_cases(text, "case.yaml", towns, {.agents = std::move(agents), .on_warning = note});
    return found;
  }

  TempDir folder;
  TownCache towns;
};

Weather with_fog(Weather weather, double density) {
  weather.fog_density = density;
  return weather;
}

TEST_F(SensorKeys, WeatherIsAPresetOrFieldsOnTopOfOne) {
  EXPECT_EQ(weather_of("HardRainSunset"), find_weather("HardRainSunset"));
  EXPECT_EQ(weather_of("hardrainsunset"), find_weather("HardRainSunset"));
  EXPECT_EQ(weather_of("{fog_density: 40}"), with_fog(find_weather("ClearNoon"), 40));
  EXPECT_EQ(weather_of("{fog_density: 40 %, preset: WetNight}"), with_fog(find_weather("WetNight"), 40));
  EXPECT_EQ(weather_of("{preset: Default, fog_density: 40}").sun_altitude_angle, 45);
  EXPECT_EQ(weather_of("{fog_distance: 0.1 km}").fog_distance, 100);
  EXPECT_EQ(weather_of("{sun_altitude_angle: -5 deg}").sun_altitude_angle, -5);
}

TEST_F(SensorKeys, EachKeyOfASensorSetsItsOption) {
  EXPECT_EQ(
      sensor_of("{type: rgb, at: [2 m, -10 cm, 1.4], pitch: -15, yaw: 90, roll: 3, sensor_tick: 100 ms, "
                "image_size_x: 20, height: 10, fov: 100, gamma: 2, exposure_compensation: -1}"),
      (SensorSpec{"s",
                  CameraOptions{CameraKind::rgb, 20, 10, from_degrees(100), 2, -1},
                  {{2, -0.1, 1.4}, from_degrees(-15), from_degrees(90), from_degrees(3)},
                  0.1}));
  EXPECT_EQ(
      sensor_of("{type: lidar, at: [0, 0, 2], channels: 4, range: 50, points_per_second: 900, "
                "rotation_frequency: 20 Hz, upper_fov: 2, lower_fov: -8, horizontal_fov: 180, "
                "atmosphere_attenuation_rate: 0.1, dropoff_general_rate: 20 %, dropoff_intensity_limit: 0.3, "
                "dropoff_zero_intensity: 0.5, noise_stddev: 2 cm, noise_seed: 7}"),
      (SensorSpec{"s",
                  LidarOptions{false, 4, 50, 900, 20, from_degrees(2), from_degrees(-8), from_degrees(180),
                               0.1, 0.2, 0.3, 0.5, 0.02},
                  {{0, 0, 2}},
                  0,
                  7}));
  EXPECT_EQ(
      sensor_of("{type: radar, horizontal_fov: 40, vertical_fov: 10, range: 70, points_per_second: 200}")
          .options,
      SensorOptions(RadarOptions{from_degrees(40), from_degrees(10), 70, 200}));
  EXPECT_EQ(sensor_of("{type: gnss, noise_lat_stddev: 5e-6, noise_lon_stddev: 2 deg, noise_alt_stddev: 3, "
                      "noise_lat_bias: 4, noise_lon_bias: 5, noise_alt_bias: -6 m, projection: 0.9.15}")
                .options,
            SensorOptions(GnssOptions{{5e-6, 2, 3}, {4, 5, -6}, GeoProjection::carla_0_9_15}));
  EXPECT_EQ(
      sensor_of(
          "{type: imu, noise_accel_stddev_x: 1 m/s2, noise_gyro_stddev_y: 2 rad/s, noise_gyro_bias_z: -3}")
          .options,
      SensorOptions(ImuOptions{{1, 0, 0}, {0, 2, 0}, {0, 0, -3}}));
  EXPECT_EQ(sensor_of("{type: obstacle, distance: 9, hit_radius: 1, only_dynamics: true}").options,
            SensorOptions(ObstacleOptions{9, 1, true}));
  for (const char* type : {"depth", "semantic", "instance", "semantic_lidar"})
    EXPECT_EQ(type_name(sensor_of(type).options), type);
}

TEST_F(SensorKeys, ASensorWithNoPlaceIsClearOfItsCarrier) {
  const std::vector<SensorSpec> sensors =
      load(street("vehicle: {size: [4, 2, 1.5]}\n    sensors: {c: imu, b: radar, a: rgb, d: lidar, e: {type: "
                  "rgb, yaw: 180}, f: {type: obstacle, yaw: 90}}"))
          .actors.at(0)
          .sensors;
  EXPECT_EQ(sensors.at(0).mount.position, (Vec3{2, 0, 1.5}));
  EXPECT_EQ(sensors.at(1).mount.position, (Vec3{2, 0, 0.75}));
  EXPECT_EQ(sensors.at(2).mount.position, Vec3{});
  EXPECT_LT(distance(sensors.at(3).mount.position, {0, 0, 2.3}), 1e-9);
  EXPECT_LT(distance(sensors.at(4).mount.position, {-2, 0, 1.5}), 1e-9);
  EXPECT_LT(distance(sensors.at(5).mount.position, {0, 1, 0.75}), 1e-9);
}

TEST_F(SensorKeys, AColourIsAListOrCarlasTextOrHexadecimal) {
  for (const char* line : {"colour: [200, 30, 1]", "color: 200,30,1", "colour: '#C81e01'"})
    EXPECT_EQ(load(street(line)).actors.at(0).colour, (Colour{200, 30, 1})) << line;
}

TEST_F(SensorKeys, BadInputIsRefusedAtItsLine) {
  const auto refused = [](std::string_view keys) {
    return refusal(street(fmt::format("sensors:\n      s:\n        {}", keys)));
  };
  const auto at_line = [](int line, const char* cause) {
    return AllOf(HasSubstr(fmt::format("case.yaml:{}:", line)), HasSubstr(cause));
  };
  const std::vector<std::pair<const char*, const char*>> mistakes{
      {"channels: 8",
       R"("channels" is for a sensor of the type lidar or semantic_lidar, but this one is rgb)"},
      {"lens_k: 0", "CARLA's attribute lens_k has no effect"},
      {"widht: 8", R"(did you mean "width")"},
      {"z: 2", "at: [x, y, z]"},
      {"at: [1, 2]", "expected [forward, right, up]"},
      {"width: 100000", "width must be from 1 to"},
      {"image_size_y: 100000", "height must be from 1 to"},
      {"fov: 180", "fov must be from"},
      {"sensor_tick: -1", "out of range"}};
  for (const auto& [line, cause] : mistakes)
    EXPECT_THAT(refused(fmt::format("type: rgb\n        {}", line)), at_line(10, cause));
  EXPECT_THAT(refused("{type: rgb, width: 8000, height: 8000}"), at_line(8, "pixels, but the limit is"));
  EXPECT_THAT(refused("{type: lidar, points_per_second: 1e9}"), at_line(9, "rays in a tick"));
  EXPECT_THAT(refused("{type: semantic_lidar, noise_stddev: 1}"), at_line(9, "of the type lidar"));
  EXPECT_THAT(refused("{type: lidar, rotation_frequency: 600 rpm}"), at_line(9, "expected a number in Hz"));
  EXPECT_THAT(refused("{fov: 90}"), at_line(8, R"(needs a "type")"));
  EXPECT_THAT(refusal(street("sensors: [{type: rgb}]")), at_line(7, "give each sensor a name"));
  EXPECT_THAT(refusal(street("colour: [1, 2, 256]")), at_line(7, "the limit is 255"));
  EXPECT_THAT(refusal(street("colour: #ff0000")), HasSubstr("in quotes"));
  EXPECT_THAT(refusal(street("", "weather: ClearNon")), at_line(8, R"(did you mean "ClearNoon")"));
  EXPECT_THAT(refusal(street("", "weather: [ClearNoon, WetNoon]")), at_line(8, R"(under "params")"));
  EXPECT_THAT(refusal(street("", "weather: {fog_density: 101 %}")), at_line(8, "at most 100"));
}

TEST_F(SensorKeys, ALidarIsCheckedAtTheScenariosStep) {
  const char* lidar = "sensors: {s: {type: lidar, points_per_second: 1e7}}";
  EXPECT_EQ(refusal(street(lidar)), "");
  EXPECT_THAT(refusal(street(lidar, "step: 0.5 s")), HasSubstr("rays in a tick of 0.5 s"));
}

const std::string equipped = street(
    "colour: [1, 2, 3]\n    speed: 5 m/s\n    sensors: {b: {type: lidar, channels: 8, "
    "lower_fov: -12.3456789, noise_seed: 3}, a: {type: rgb, width: 20, yaw: 15}}",
    R"(  van: {at: {ahead_of: ego, gap: 30}, colour: [4, 5, 6]}
seed: 9
weather: WetNight
scenery: false
events:
  - when: time > 0.12
    action:
      - set_weather: {fog_density: 80}
      - spawn: {name: late, at: {ahead_of: ego, gap: 50}, sensors: {gps: gnss}}
)");

std::vector<std::string_view> kinds_in(const Frame& frame) {
  std::vector<std::string_view> kinds;
  kinds.reserve(frame.events.size());
  for (const Event& event : frame.events) kinds.push_back(kind_name(event));
  return kinds;
}

TEST_F(SensorKeys, AreEventsOfFrameZeroOrOfTheirActionsFrame) {
  roadtest::Run run = start(equipped);
  EXPECT_THAT(kinds_in(run.frame()),
              ElementsAre("weather", "scenery", "paint", "sensor_attached", "sensor_attached", "paint"));
  EXPECT_EQ(appearance(run).weather(), find_weather("WetNight"));
  EXPECT_FALSE(appearance(run).has_scenery());
  EXPECT_EQ(appearance(run).of(ActorId{0}).sensors.at(1),
            (SensorAttached{run.scenario().actors[0].sensors[1], 9, 0.05}));
  while (run.frame().actors.size() < 3) run.step();
  EXPECT_THAT(kinds_in(run.frame()), testing::IsSupersetOf({"weather", "sensor_attached"}));
  EXPECT_EQ(appearance(run).weather(), with_fog(find_weather("WetNight"), 80));
  EXPECT_EQ(appearance(run).of(ActorId{2}).sensors.size(), 1);
  EXPECT_THAT(kinds_in(start(street("", "scenery: true")).frame()), IsEmpty());
}

TEST_F(SensorKeys, SetWeatherWithNoPresetChangesOnlyItsFields) {
  const auto after = [&](const char* second, const char* time) {
    roadtest::Run run = start(street("", fmt::format(R"(weather: WetNight
events:
  - {{when: time > 0.12, action: {{set_weather: {{fog_density: 80}}}}}}
  - {{when: time > {}, action: {{set_weather: {}}}}})",
                                                     time, second)));
    while (!run.over()) run.step();
    return appearance(run).weather();
  };
  Weather both = with_fog(find_weather("WetNight"), 80);
  both.precipitation = 20;
  for (const char* time : {"0.12", "0.22"}) {
    EXPECT_EQ(after("{precipitation: 20}", time), both) << time;
    EXPECT_EQ(after("ClearSunset", time), find_weather("ClearSunset")) << time;
    EXPECT_EQ(after("{fog_density: 5, preset: WetNoon}", time), with_fog(find_weather("WetNoon"), 5)) << time;
  }
}

TEST_F(SensorKeys, AStoredTraceGivesTheEventsBack) {
  const auto trace = open_trace(record(equipped));
  for (roadtest::Run run = start(equipped); !run.over(); run.step())
    EXPECT_EQ(trace->next()->events, run.frame().events);
}

TEST_F(SensorKeys, LuaHasThemTooAndAHookSeesTheirEvents) {
  const std::string lua =
      R"(return {map = "town", duration = "0.2 s", weather = {preset = "WetNoon", fog_density = 40},
  actors = {ego = {at = {spawn_point = 0}, sensors = {top = {type = "lidar", at = {0, 0, "2 m"}}}}},
  expect = {{hook = {on_event = function(e)
    if e.kind == "sensor_attached" then fail(e.actor .. e.name .. e.status) end end}}}})";
  EXPECT_EQ(load(lua, "case.lua").weather, with_fog(find_weather("WetNoon"), 40));
  EXPECT_THAT(run_one(lua, "case.lua").outcomes.at(0).verdict.message, HasSubstr("egotoplidar"));
}

TEST_F(SensorKeys, ExtendsChangesThemKeyByKey) {
  folder.write("base.yaml",
               street("sensors: {a: {type: rgb, width: 20, gamma: 1, yaw: 15}, b: imu, c: radar}",
                      "weather: WetNight"));
  const Scenario changed = load(
      "extends: base.yaml\nweather: {fog_density: 5}\n"
      "actors: {ego: {sensors: {a: {type: depth, height: 10}, b: null, c: {range: 7}, d: gnss}}}");
  EXPECT_EQ(changed.weather, with_fog(find_weather("WetNight"), 5));
  const std::vector<SensorSpec>& sensors = changed.actors.at(0).sensors;
  ASSERT_EQ(sensors.size(), 3);
  EXPECT_EQ(sensors[0].options, SensorOptions(CameraOptions{CameraKind::depth, 20, 10}));
  EXPECT_EQ(sensors[0].mount.yaw, from_degrees(15));
  EXPECT_EQ(sensors[1].options, SensorOptions(RadarOptions{.range = 7}));
  EXPECT_EQ(load("extends: base.yaml\nweather: {preset: ClearSunset}").weather, find_weather("ClearSunset"));
  EXPECT_EQ(load("extends: base.yaml\nweather: null").weather, std::nullopt);
}

TEST_F(SensorKeys, ExtendsChangesAKeyUnderAnyOfItsNames) {
  folder.write("base.yaml", street("colour: [1, 2, 3]\n    agent: {type: basic, speed: 5 m/s}\n"
                                   "    sensors: {a: {type: rgb, width: 20, image_size_y: 10}}"));
  const auto ego_with = [&](const std::string& keys) {
    return "extends: base.yaml\nactors:\n  ego:\n    " + keys;
  };
  const auto changed = [&](const std::string& keys) { return load(ego_with(keys)).actors.at(0); };
  EXPECT_EQ(changed("color: [4, 5, 6]").colour, (Colour{4, 5, 6}));
  EXPECT_EQ(changed("color: null  # The usual one.").colour, std::nullopt);
  EXPECT_EQ(changed("sensors: {a: {image_size_x: 8, height: 6}}").sensors.at(0).options,
            SensorOptions(CameraOptions{.width = 8, .height = 6}));
  EXPECT_EQ(
      std::get<BasicAgentOptions>(changed("agent: {target_speed: 7 m/s}").agent->driver).planner.target_speed,
      7);

  const auto refused = [&](const std::string& keys) {
    return refusal(ego_with(keys), folder.path() / "case.yaml");
  };
  EXPECT_THAT(refused("{color: [1, 1, 1], colour: [2, 2, 2]}"), HasSubstr("is another name for"));
  for (const char* keys : {"colour: #c81e1e", "color: #c81e1e"})
    EXPECT_THAT(refused(keys), AllOf(HasSubstr("case.yaml:4:"), HasSubstr("in quotes")));
}

TEST_F(SensorKeys, ANewAgentKeepsTheActorsSensors) {
  const std::string text = street("agent: basic\n    sensors: {gps: gnss}");
  EXPECT_EQ(load(text, "case.yaml", {.agents = {"ego=autopilot"}}).actors.at(0).sensors.size(), 1);
}

const std::string varied_weather =
    "params: {sky: [ClearNoon, WetNight], fog: {min: 0 %, max: 100 %, default: 10 %}}\n"
    "weather: {preset: $sky, fog_density: $fog}";

TEST_F(SensorKeys, TheWeatherIsSweptAndFuzzedAndAFindingKeepsIt) {
  const auto file =
      folder.write("case.yaml", street("sensors: {front: {type: rgb, at: [1, 0, 2]}}", varied_weather));
  const std::vector<Case> cases = load_cases(file, towns);
  ASSERT_EQ(cases.size(), 2);
  EXPECT_EQ(cases[1].build().weather, with_fog(find_weather("WetNight"), 10));

  const ScenarioTemplate scenario = load_templates(file, towns).at(0);
  EXPECT_EQ(scenario.space().parameters.size(), 2);
  const Scenario found = load(scenario.to_yaml({.set = {{"fog", "72.5 %"}, {"sky", "WetNight"}}}, file));
  EXPECT_EQ(found.weather, with_fog(find_weather("WetNight"), 72.5));
  EXPECT_EQ(found.actors.at(0).sensors, cases[0].build().actors.at(0).sensors);
}

TEST_F(SensorKeys, WhatNoAgentCanSenseGetsAWarning) {
  const std::string program = "agent: {type: process, command: [driver]}\n    ";
  const std::string seeing = street(program + "sensors: {front: rgb}", varied_weather);
  const auto both =
      ElementsAre(HasSubstr("no agent can sense what the parameter fog changes"), HasSubstr("parameter sky"));
  EXPECT_THAT(warnings(seeing), IsEmpty());
  EXPECT_THAT(warnings(seeing, {"ego=autopilot"}), both);
  EXPECT_THAT(warnings(street(program + "sensors: {top: lidar}", varied_weather)), both);
  EXPECT_THAT(warnings(street("agent: {type: python, entry: 'a.py:A'}", varied_weather)), IsEmpty());
  EXPECT_THAT(warnings(street("sensors: {s: {type: rgb, fov: $f}}", "params: {f: [60, 90]}")),
              ElementsAre(HasSubstr("parameter f ")));
  EXPECT_THAT(warnings(street("", "params: {wet: [0.5, 1]}\nweather: {wetness: $wet}\nfriction: $wet")),
              IsEmpty());

  EXPECT_THAT(warnings(street(program, "weather: WetNight")),
              ElementsAre(HasSubstr("no agent has an rgb camera")));
  EXPECT_THAT(warnings(street("agent: autopilot\n    sensors: {front: rgb}", "weather: WetNight")),
              IsEmpty());
}

TEST_F(SensorKeys, AScenarioFromATraceLooksLikeTheRun) {
  const Scenario original = load(equipped);
  const std::string again = to_yaml(scenario_from_trace({.trace = record(equipped),
                                                         .file = folder.path() / "case.yaml",
                                                         .map = {{"street", ScenarioNode{{"length", 100}}}}},
                                                        original.town->map())
                                        .scenario);
  roadtest::Run run = start(again);
  EXPECT_EQ(run.scenario().actors.at(0).sensors, original.actors.at(0).sensors);
  EXPECT_EQ(run.scenario().actors.at(0).colour, (Colour{1, 2, 3}));
  EXPECT_EQ(appearance(run).of(run.frame().find("van").value()).paint, (Colour{4, 5, 6}));
  EXPECT_FALSE(appearance(run).has_scenery());
  EXPECT_EQ(appearance(run).weather(), find_weather("WetNight"));

  roadtest::Run in_other_weather = start(again + "weather: ClearSunset\n");
  for (int tick = 0; tick < 6; ++tick) {
    run.step();
    in_other_weather.step();
  }
  EXPECT_EQ(appearance(run).weather().fog_density, 80);
  EXPECT_EQ(appearance(in_other_weather).weather(), find_weather("ClearSunset"));
}

TEST_F(SensorKeys, AScenarioFromATraceWrapsAnglesAndLeavesOutDetachedSensors) {
  const auto file = folder.path() / "python.trace";
  const auto writer = create_trace(file, {});
  roadtest::Run run = start(street("sensors: {gone: imu}"));
  writer->write(run.frame());
  run.step();
  Frame second = run.frame();
  const Mount turned{.pitch = from_degrees(-370), .yaw = from_degrees(450)};
  second.events = {{ActorId{0}, SensorAttached{{"kept", ImuOptions{}, turned}, 1, 0.05}},
                   {ActorId{0}, SensorDetached{"gone"}}};
  writer->write(second);
  writer->finish();

  const ScenarioNode again = scenario_from_trace({.trace = file,
                                                  .file = folder.path() / "case.yaml",
                                                  .map = {{"street", ScenarioNode{{"length", 100}}}}},
                                                 run.scenario().town->map())
                                 .scenario;
  EXPECT_THAT(
      load(to_yaml(again)).actors.at(0).sensors,
      ElementsAre(SensorSpec{"kept", ImuOptions{}, {.pitch = from_degrees(-10), .yaw = from_degrees(90)}}));
}

TEST_F(SensorKeys, AnAbsurdSensorInATraceIsRefusedOnlyWhereItIsUsed) {
  const auto file = folder.path() / "absurd.trace";
  const auto writer = create_trace(file, {});
  roadtest::Run run = start(street(""));
  Frame first = run.frame();
  first.events = {
      {ActorId{0}, SensorAttached{{"s", CameraOptions{.width = 2'000'000'000, .fov = 1e300}}, 1, -1}},
      {.what = WeatherSet{.hour = 1e300, .sun_azimuth = 1e300, .visual_range = -1}}};
  writer->write(first);
  run.step();
  writer->write(run.frame());
  writer->finish();

  EXPECT_TRUE(
      passes("{map: {street: {length: 100 m}}, duration: 0.2 s, replay: {file: absurd.trace}, expect: "
             "[no_collision: ego]}",
             folder.path() / "case.yaml"));
  const ScenarioNode again = scenario_from_trace({.trace = file,
                                                  .file = folder.path() / "case.yaml",
                                                  .map = {{"street", ScenarioNode{{"length", 100}}}}},
                                                 run.scenario().town->map())
                                 .scenario;
  EXPECT_THAT(refusal(to_yaml(again), folder.path() / "case.yaml"), HasSubstr("is too large"));
}

TEST_F(SensorKeys, AnOpenScenarioFileSetsTheWeatherAndItsEntitiesTakeSensors) {
  xosc::Parts parts;
  parts.init =
      "<GlobalAction><EnvironmentAction><Environment name='e'><Weather cloudState='overcast'>"
      "<Fog visualRange='160'/></Weather></Environment></EnvironmentAction></GlobalAction>" +
      parts.init;
  folder.write("a.xosc", parts.text());
  roadtest::Run run = start("extends: a.xosc\nactors: {Ego: {colour: [1, 2, 3], sensors: {front: rgb}}}");
  EXPECT_EQ(appearance(run).weather().cloudiness, 100);
  EXPECT_EQ(appearance(run).weather().fog_density, 50);
  EXPECT_EQ(appearance(run).of(ActorId{0}).paint, (Colour{1, 2, 3}));
  EXPECT_EQ(appearance(run).of(ActorId{0}).sensors.size(), 1);

  roadtest::Run at_night = start("extends: a.xosc\nweather: ClearNight");
  EXPECT_EQ(appearance(at_night).weather(), find_weather("ClearNight"));
}

}  // namespace
}  // namespace roadtest::test::sensor_keys
