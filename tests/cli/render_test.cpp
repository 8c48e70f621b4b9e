// `roadtest render`. libpng decodes the pictures, and the expected values come from the scenarios' geometry.

#include "roadtest/render/render.hpp"

#include <cmath>
#include <fstream>
#include <numbers>
#include <set>

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <png.h>

#include "roadtest/base/files.hpp"
#include "roadtest/trace/trace.hpp"
#include "support/command.hpp"
#include "support/files.hpp"
#include "support/recorder.hpp"

namespace roadtest::test::render_test {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;
using Words = std::vector<std::string>;
using Rgb = std::array<int, 3>;

constexpr int car_tag = 14;
constexpr int bus_tag = 16;
constexpr int road_tag = 1;
constexpr int building_tag = 3;

struct Picture {
  int width = 0;
  int height = 0;
  std::string bgra;

  Rgb at(int x, int y) const {
    const auto byte = [&](int channel) {
      return static_cast<unsigned char>(bgra.at(4 * (y * width + x) + channel));
    };
    return {byte(2), byte(1), byte(0)};
  }
  Rgb centre() const { return at(width / 2, height / 2); }
  double metres_at_centre() const {
    const auto [r, g, b] = centre();
    return 1000.0 * (r + 256 * g + 65536 * b) / 16777215;
  }
  int count_of_tag(int tag) const {
    int count = 0;
    for (int i = 0; i < width * height; ++i) count += at(i % width, i / width)[0] == tag ? 1 : 0;
    return count;
  }
};

Picture decode(const std::string& file) {
  png_image png{.version = PNG_IMAGE_VERSION};
  if (png_image_begin_read_from_memory(&png, file.data(), file.size()) == 0)
    throw std::runtime_error(png.message);
  png.format = PNG_FORMAT_BGRA;
  Picture picture{static_cast<int>(png.width), static_cast<int>(png.height),
                  std::string(std::size_t{4} * png.width * png.height, '\0')};
  if (png_image_finish_read(&png, nullptr, picture.bgra.data(), 0, nullptr) == 0)
    throw std::runtime_error(png.message);
  return picture;
}

std::uint32_t whole_at(std::string_view bytes, std::size_t start, std::size_t size = 4) {
  std::uint32_t value = 0;
  for (const char byte : bytes.substr(start, size)) value = value * 256 + static_cast<unsigned char>(byte);
  return value;
}

/// The data of a PNG file's chunks of one type.
Words chunks_of(const std::string& png, std::string_view type) {
  Words found;
  for (std::size_t at = 8; at < png.size(); at += whole_at(png, at) + 12) {
    if (png.substr(at + 4, 4) == type) found.push_back(png.substr(at + 8, whole_at(png, at)));
  }
  return found;
}

/// The numbers of each line after the first that ends in `header_end`.
std::vector<std::vector<double>> rows_of(std::string text, std::string_view header_end = "\n") {
  std::ranges::replace(text, ',', ' ');
  std::istringstream lines(text.substr(text.find(header_end) + header_end.size()));
  std::vector<std::vector<double>> rows;
  for (std::string line; std::getline(lines, line);) {
    std::istringstream numbers(line);
    rows.emplace_back(std::istream_iterator<double>(numbers), std::istream_iterator<double>());
  }
  return rows;
}

/// From x = 10, ego drives at 10 m/s towards a box that stands in its lane at x = 50.
constexpr std::string_view approach = R"(map: {{street: {{length: 120}}}}
duration: 2 s
scenery: false
actors:
  box: {{blueprint: vehicle.audi.tt, at: {{road: 1, lane: -1, s: 50}}}}
  ego:
    at: {{road: 1, lane: -1, s: 10}}
    speed: 10 m/s
    sensors: {}
expect: [no_collision: ego]
{}
)";

constexpr std::string_view all_sensors = R"(
      a_depth: {type: depth, at: [3, 0, 0.6], width: 33, height: 21, fov: 20}
      colour: {type: rgb, at: [3, 0, 1.5], width: 32, height: 24}
      slow: {type: depth, at: [3, 0, 0.6], width: 33, height: 21, fov: 20, sensor_tick: 0.5 s}
      labels: {type: semantic, at: [3, 0, 0.6], width: 33, height: 21, fov: 20}
      roof: {type: lidar, at: [0, 0, 2.5], channels: 4, points_per_second: 4000, noise_stddev: 0.01}
      nose: {type: radar, at: [3, 0, 0.6], horizontal_fov: 0.5, vertical_fov: 0.5, points_per_second: 100}
      place: {type: gnss}
      motion: {type: imu})";

const std::string tiny_depth = "{type: depth, at: [3, 0, 0.6], width: 33, height: 21, fov: 20}";

class RenderCommand : public testing::Test {
 protected:
  std::string scenario(std::string_view sensors = all_sensors, std::string_view more = "") const {
    return folder.write("case.yaml", fmt::format(approach, sensors, more));
  }

  std::string trace_of(const std::string& file) const {
    roadtest({"run", file, "--trace", folder.path(), "--allow-exec"});
    return folder.path() / "case.trace";
  }

  Ran attempt(const std::string& source, const std::string& out, Words options = {}) const {
    options.insert(options.begin(), {"render", source, "-o", folder.path() / out});
    return roadtest(options);
  }

  std::string bytes_of(const std::string& name) const { return read_file(folder.path() / name, 100'000'000); }

  /// The output's bytes. The console's text is left in `said`.
  std::string render(const std::string& source, const std::string& out, const Words& options = {}) {
    const Ran ran = attempt(source, out, options);
    said = ran.out + ran.err;
    if (ran.status != 0) throw std::runtime_error(said);
    return bytes_of(out);
  }

  Picture picture(const std::string& source, const Words& options = {}) {
    return decode(render(source, "out.png", options));
  }

  std::string refusal(const std::string& source, const std::string& out, const Words& options = {}) const {
    const bool existed = fs::exists(folder.path() / out);
    const Ran ran = attempt(source, out, options);
    EXPECT_EQ(ran.status, 2) << ran.out;
    EXPECT_EQ(fs::exists(folder.path() / out), existed);
    return ran.err;
  }

  const TempDir folder;
  std::string said;
};

TEST_F(RenderCommand, TakesTheEgosFirstCameraHalfwayThrough) {
  const Picture shown = picture(scenario());
  EXPECT_THAT(said, HasSubstr("the depth camera \"a_depth\" of ego at 1.00 s (halfway through)"));
  EXPECT_EQ(std::pair(shown.width, shown.height), std::pair(33, 21));
  // The camera is at x = 23, and the box's tail about 2.1 m behind its centre.
  EXPECT_NEAR(shown.metres_at_centre(), 50 - 2.1 - 23, 0.3);
  EXPECT_NEAR(picture(scenario(), {"--at", "0.5"}).metres_at_centre() - shown.metres_at_centre(), 5, 0.01);
}

TEST_F(RenderCommand, PrefersTheFirstCollision) {
  std::string text = fmt::format(approach, all_sensors, "");
  text.replace(text.find("s: 50"), 5, "s: 20");
  // The bodies' halves are 2.45 m and 2.09 m long, which leaves 5.46 m.
  picture(folder.write("case.yaml", text));
  EXPECT_THAT(said, HasSubstr("at 0.55 s (its first collision)"));
}

TEST_F(RenderCommand, FindsTheOnlyActorWithACamera) {
  scenario("{place: gnss}");
  picture(
      folder.write("more.yaml", "extends: case.yaml\nactors: {box: {sensors: {eye: " + tiny_depth + "}}}"));
  EXPECT_THAT(said, HasSubstr("\"eye\" of box"));
}

TEST_F(RenderCommand, SoakAddsACameraOrALidarToAnActorThatHasNone) {
  const std::string file = scenario("{}");
  const Picture shown = picture(file);
  EXPECT_THAT(said, HasSubstr("an added rgb camera on ego"));
  EXPECT_EQ(std::pair(shown.width, shown.height), std::pair(800, 600));
  EXPECT_GT(shown.at(400, 10)[2], shown.at(400, 10)[0]) << "the sky is blue";

  std::set<int> sectors;
  for (const auto& point : rows_of(render(file, "out.ply"), "end_header\n"))
    sectors.insert(static_cast<int>(std::floor(std::atan2(point[1], point[0]) / std::numbers::pi * 3.999)));
  EXPECT_EQ(sectors.size(), 8) << "the cloud goes all round";
}

TEST_F(RenderCommand, ATraceGivesTheBytesOfItsScenario) {
  const std::string file = scenario(all_sensors, "weather: HardRainSunset\nseed: 7");
  const std::string trace = trace_of(file);
  for (const auto& [sensor, out] : {std::pair("colour", "a.png"), {"roof", "a.ply"}, {"nose", "a.csv"}})
    EXPECT_EQ(render(trace, out, {"--sensor", sensor}), render(file, out, {"--sensor", sensor})) << sensor;
  EXPECT_NE(render(trace, "a.ply", {"--sensor", "roof"}),
            render(file, "a.ply", {"--sensor", "roof", "--seed", "8"}));
}

TEST_F(RenderCommand, ATraceGivesTheBytesThatItsAgentGot) {
  const fs::path agent = folder.write("agent.sh", R"sh(while read -r line; do
  memory=$(echo "$line" | sed -n 's/.*"sensor_memory":{"path":"\([^"]*\)".*/\1/p')
  [ -z "$memory" ] || head -c 3072 "$memory" >> "$1"
  echo '{"acceleration": 1, "curvature": 0}'
done
)sh");
  const std::string sensors = fmt::format(
      "{{eye: {{type: rgb, width: 32, height: 24}}}}\n    agent: {{type: process, command: [sh, {}, {}]}}",
      agent.string(), (folder.path() / "got").string());
  const std::string trace = trace_of(scenario(
      sensors, "end_when: time >= 0.2\nevents: [{when: time >= 0.1, action: {set_weather: HardRainNight}}]"));
  ASSERT_EQ(attempt(trace, "%d.png", {"--to", "0.15"}).status, 0);
  std::string rendered;
  for (int i = 0; i < 4; ++i) rendered += decode(bytes_of(fmt::format("{}.png", i))).bgra;
  EXPECT_TRUE(rendered == bytes_of("got"));
}

TEST_F(RenderCommand, ASensorInYamlIsTheOneThatAScenarioWouldHave) {
  EXPECT_EQ(render(scenario("{}"), "a.png", {"--sensor", tiny_depth}), render(scenario(), "a.png"));
  render(scenario(), "a.png", {"--sensor", "semantic"});
  EXPECT_THAT(said, HasSubstr("\"labels\" of ego"));
}

TEST_F(RenderCommand, ASlowSensorGivesItsLatestReading) {
  EXPECT_EQ(render(scenario(), "a.png", {"--sensor", "slow", "--at", "1.4"}),
            render(scenario(), "a.png", {"--at", "1"}));
  picture(scenario("{eye: {type: depth, width: 8, height: 6, sensor_tick: 1.5 s}}"));
  EXPECT_THAT(said, HasSubstr("at 0.00 s (the latest reading by 1.00 s, halfway through)"));
}

TEST_F(RenderCommand, ATimeMayHaveAUnit) {
  EXPECT_EQ(render(scenario(), "a.png", {"--at", "500 ms"}), render(scenario(), "a.png", {"--at", "0.5"}));
  EXPECT_THAT(refusal(scenario(), "b.png", {"--at", "5 m"}), HasSubstr("expected a number of seconds"));
}

TEST_F(RenderCommand, TakesAScenarioThatIsNoTestAndItsCameraDoesNotSeeItsBus) {
  const std::string file = folder.write("bus.yaml", R"(map: {street: {length: 120}}
scenery: false
actors: {bus: {blueprint: vehicle.mitsubishi.fusorosa, at: {road: 1, lane: -1, s: 50}}})");
  for (const char* yaw : {"0", "90", "180"}) {
    const Picture shown = picture(
        file,
        {"--sensor", fmt::format("{{type: semantic, width: 32, height: 24, yaw: {}}}", yaw), "--at", "0"});
    EXPECT_EQ(shown.count_of_tag(bus_tag), 0) << yaw;
  }
  EXPECT_GT(picture(file, {"--sensor", "{type: semantic, width: 32, height: 24}", "--view", "chase"})
                .count_of_tag(bus_tag),
            0);
  EXPECT_THAT(roadtest({"run", file}).err, HasSubstr("a test must prove something"));
}

TEST_F(RenderCommand, AddsAnObstacleSensorAndSaysIfItDetectedNothing) {
  std::string text = fmt::format(approach, "{}", "");
  EXPECT_THAT(rows_of(render(folder.write("case.yaml", text), "a.csv", {"--sensor", "obstacle"})),
              testing::IsEmpty());
  EXPECT_THAT(said, testing::AllOf(HasSubstr("41 sweeps"), HasSubstr("the sensor detected nothing")));
  const std::string near = folder.write("case.yaml", text.replace(text.find("s: 50"), 5, "s: 38"));
  EXPECT_THAT(rows_of(render(near, "a.csv", {"--sensor", "obstacle"})), testing::Not(testing::IsEmpty()));
  EXPECT_THAT(said, testing::Not(HasSubstr("warning")));
}

TEST_F(RenderCommand, ADetachedCameraShowsNothing) {
  const std::unique_ptr<TraceReader> reader =
      open_trace(trace_of(scenario("{eye: " + tiny_depth + ", other: " + tiny_depth + "}")));
  const std::string trace = folder.path() / "detached.trace";
  const std::unique_ptr<TraceWriter> writer = create_trace(trace, reader->header());
  while (const Frame* read = reader->next()) {
    Frame frame = *read;
    if (frame.tick == 20) frame.events.push_back({frame.find("ego"), SensorDetached{"eye"}});
    if (frame.tick == 4) frame.events.push_back({frame.find("ego"), SensorDetached{"other"}});
    writer->write(frame);
  }
  writer->finish();

  picture(trace);
  EXPECT_THAT(said, HasSubstr("\"eye\" of ego at 0.50 s (halfway through)"));
  EXPECT_THAT(attempt(trace, "%d.png").out, HasSubstr("20 readings from 0.00 s to 0.95 s"));
  EXPECT_THAT(refusal(trace, "a.png", {"--at", "1"}), HasSubstr("it is detached at 1.00 s"));
  const std::string page = roadtest({"trace", "view", trace, "-o", "-"}).out;
  EXPECT_NE(page.find(R"("sensor":"eye")"), std::string::npos);
  EXPECT_EQ(page.find(R"("sensor":"other")"), std::string::npos);
}

TEST_F(RenderCommand, ConvertsColoursOnlyWhenAsked) {
  const std::string file = scenario();
  EXPECT_EQ(picture(file, {"--sensor", "labels"}).centre(), (Rgb{car_tag, 0, 0}));
  EXPECT_EQ(picture(file, {"--sensor", "labels", "--colours", "palette"}).centre(), (Rgb{0, 0, 142}));
  const double metres = picture(file).metres_at_centre();
  EXPECT_NEAR(picture(file, {"--colours", "log_depth"}).centre()[0],
              255 * (1 + std::log(metres / 1000) / 5.70378), 1);
  EXPECT_NEAR(picture(file, {"--colours", "depth"}).centre()[0], 255 * metres / 1000, 1);
}

TEST_F(RenderCommand, AViewShowsTheActor) {
  for (const char* view : {"chase", "top"}) {
    const Picture shown =
        picture(scenario(), {"--view", view, "--sensor", "{type: instance, width: 65, height: 49}"});
    EXPECT_EQ(shown.at(32, view == std::string("top") ? 24 : 28), (Rgb{car_tag, 2, 0})) << view;
    EXPECT_GT(shown.count_of_tag(road_tag), 100) << view;
  }
}

TEST_F(RenderCommand, ReplacesTheWeather) {
  const Words colour{"--sensor", "colour"};
  const std::string rainy = render(scenario(all_sensors, "weather: HardRainNight"), "a.png", colour);
  EXPECT_NE(render(scenario(), "a.png", colour), rainy);
  EXPECT_EQ(render(scenario(), "a.png", {"--sensor", "colour", "--weather", "HardRainNight"}), rainy);
  render(scenario(), "a.png", {"--weather", "{fog_density: 50}"});
  EXPECT_THAT(said, HasSubstr("--weather: warning: this has no effect on a sensor of type depth"));
}

TEST_F(RenderCommand, SoakLeavesOutTheScenery) {
  scenario("{eye: {type: semantic, width: 64, height: 48}}");
  const std::string town = folder.write("town.yaml", "extends: case.yaml\nscenery: true");
  EXPECT_GT(picture(town).count_of_tag(building_tag), 0);
  EXPECT_EQ(picture(town, {"--no-scenery"}).count_of_tag(building_tag), 0);
}

TEST_F(RenderCommand, ASequenceIsNumberedFromZero) {
  const Ran ran = attempt(scenario(), "frames/%03d.png", {"--from", "1", "--fps", "2"});
  EXPECT_THAT(ran.out, HasSubstr("3 readings from 1.00 s to 2.00 s"));
  EXPECT_EQ(std::distance(fs::directory_iterator(folder.path() / "frames"), {}), 3);
  EXPECT_EQ(bytes_of("frames/001.png"), render(scenario(), "a.png", {"--at", "1.5"}));
}

TEST_F(RenderCommand, ANumberHasAnyWidthAndAPercentSignIsDoubled) {
  for (const auto& [name, file] : {std::pair("x%010d.png", "x0000000000.png"),
                                   {"100%%done.png", "100%done.png"},
                                   {"%%%.2d%%d.png", "%00%d.png"},
                                   {"50%.png", "50%.png"}}) {
    EXPECT_EQ(attempt(scenario(), name, {"--at", "0"}).err, "");
    EXPECT_TRUE(fs::exists(folder.path() / file)) << name;
  }
}

TEST_F(RenderCommand, WarnsOfTheRestOfAnOlderSequence) {
  for (int i = 0; i < 2; ++i) EXPECT_EQ(attempt(scenario(), "%d.png", {"--to", "0.1"}).err, "");
  EXPECT_THAT(attempt(scenario(), "%d.png", {"--to", "0.05"}).err,
              HasSubstr("2.png: warning: this file and any after it"));
}

TEST_F(RenderCommand, AnAnimationHoldsEachFrameForItsTime) {
  const std::string animation = render(scenario(), "a.png", {"--from", "0.5", "--to", "1", "--fps", "4"});
  EXPECT_EQ(decode(animation).bgra, picture(scenario(), {"--at", "0.5"}).bgra);
  EXPECT_EQ(whole_at(chunks_of(animation, "acTL").at(0), 0), 3);
  std::vector<std::pair<std::uint32_t, double>> controls;
  for (const std::string& control : chunks_of(animation, "fcTL"))
    controls.emplace_back(whole_at(control, 0), 1.0 * whole_at(control, 20, 2) / whole_at(control, 22, 2));
  EXPECT_THAT(controls, ElementsAre(std::pair(0, 0.25), std::pair(1, 0.25), std::pair(3, 0.25)));
  const std::string last = chunks_of(animation, "fdAT").at(1);
  EXPECT_EQ(whole_at(last, 0), 4);
  EXPECT_EQ(last.substr(4), chunks_of(render(scenario(), "b.png", {"--at", "1"}), "IDAT").at(0));
  EXPECT_EQ(chunks_of(render(scenario(), "a.apng"), "fcTL").size(), 21);
}

TEST_F(RenderCommand, ALidarsPointsLieOnTheRoad) {
  const Words down{"--sensor",
                   "{type: semantic_lidar, at: [5, 0, 1], channels: 1, upper_fov: -45, lower_fov: -45, "
                   "points_per_second: 400}"};
  const auto points = rows_of(render(scenario(), "a.ply", down), "end_header\n");
  ASSERT_EQ(points.size(), 20);
  for (const auto& point : points) {
    EXPECT_NEAR(std::hypot(point[0], point[1]), 1, 1e-3);
    EXPECT_NEAR(point[2], -1, 1e-3);
    EXPECT_EQ(point[5], road_tag);
  }
}

TEST_F(RenderCommand, WritesTheOtherSensorsAsCsv) {
  const std::string file = scenario();
  const auto places = rows_of(render(file, "a.csv", {"--sensor", "place"}));
  ASSERT_EQ(places.size(), 41);
  EXPECT_THAT(bytes_of("a.csv"), testing::StartsWith("tick,time,latitude,longitude,altitude\n0,0.000000,"));
  const double degrees_per_metre =
      180 / std::numbers::pi / 6378137 / std::cos(places[0][2] * std::numbers::pi / 180);
  EXPECT_NEAR((places[40][3] - places[0][3]) / degrees_per_metre, 20, 0.02);

  const Ran imu = roadtest({"render", file, "-o", "-", "--sensor", "imu", "--at", "1"});
  EXPECT_THAT(rows_of(imu.out),
              ElementsAre(testing::Pointwise(testing::DoubleNear(1e-6),
                                             {20., 1., 0., 0., 9.81, 0., 0., 0., std::numbers::pi / 2})));

  const auto detections = rows_of(render(file, "a.csv", {"--sensor", "nose", "--at", "1"}));
  ASSERT_EQ(detections.size(), 5);
  EXPECT_NEAR(detections[0][2], -10, 0.01);
  EXPECT_NEAR(rows_of(render(file, "a.ply", {"--sensor", "nose"}), "end_header\n").at(0)[0], detections[0][5],
              0.01);
}

TEST_F(RenderCommand, ChoosesACaseAsRunDoes) {
  std::string text = fmt::format(approach, all_sensors, "params: {gap: [50, 60]}");
  const std::string file = folder.write("case.yaml", text.replace(text.find("s: 50"), 5, "s: $gap"));
  const double first = picture(file).metres_at_centre();
  EXPECT_THAT(said, HasSubstr("in \"case (gap=50)\", the first of 2 cases"));
  EXPECT_NEAR(picture(file, {"--filter", "*60*"}).metres_at_centre() - first, 10, 0.2);
  EXPECT_NEAR(picture(file, {"--set", "gap=45"}).metres_at_centre() - first, -5, 0.2);
}

TEST_F(RenderCommand, RendersRecordingsLogsAndOldTraces) {
  const Words labels{"--sensor", "{type: semantic, at: [3, 0, 0.6], width: 33, height: 21}", "--no-scenery"};
  const auto with_map = [&](Words options) {
    options.insert(options.end(), {"--map", "{street: {}}"});
    return options;
  };
  Recorder recorder("Nowhere");
  recorder.add(1, Recorder::vehicle, "vehicle.audi.tt", "autopilot", {20, 1.75, 0});
  recorder.add(2, Recorder::vehicle, "vehicle.audi.tt", "hero", {10, 1.75, 0});
  for (int frame = 0; frame < 3; ++frame) {
    recorder.pose(1, {20, 1.75, 0});
    recorder.pose(2, {10, 1.75, 0});
    recorder.frame(0.05 * frame);
  }
  const std::string recording = folder.write("run.log", recorder.bytes());
  EXPECT_EQ(picture(recording, with_map(labels)).centre()[0], car_tag);
  EXPECT_THAT(refusal(recording, "a.png"), HasSubstr("rendering needs the trace's map"));

  const std::string log =
      folder.write("log.csv", "time,actor,x,y,yaw,length,width\n5,a,10,1.75,0,4,2\n5,b,20,1.75,0,4,2\n");
  EXPECT_EQ(picture(log, with_map(labels)).centre()[0], car_tag);
  EXPECT_THAT(said, HasSubstr("on a at 5.00 s"));
  EXPECT_THAT(refusal(log, "a.png"), HasSubstr("give it with --map"));

  for (const char* old : {"v0.1.0/crossing.trace", "trace-2/cruise.trace", "trace-3/cruise.trace"})
    EXPECT_GT(picture(source_dir() / "tests/compatibility" / old, labels).count_of_tag(road_tag), 50) << old;
}

TEST_F(RenderCommand, RefusesWhatItCannotDo) {
  const std::string file = scenario();
  const std::vector<std::tuple<std::string, Words, std::string>> refusals{
      {"a.jpg", {}, "must end in .png, .apng"},
      {"a.png", {"--sensor", "color"}, R"(no actor has a sensor "color"; did you mean "colour"?)"},
      {"a.png", {"--sensor", "colour", "--actor", "box"}, R"("box" has no sensor "colour")"},
      {"a.png", {"--actor", "eg"}, R"(there is no actor "eg"; did you mean "ego"?)"},
      {"a.png", {"--sensor", "roof"}, "type lidar needs a name that ends in .ply"},
      {"a.csv", {"--sensor", "rgb"}, "type rgb needs a name that ends in .png"},
      {"a.png", {"--sensor", "{type: rgb, width: 100000}"}, "8192"},
      {"a.png", {"--at", "2.1"}, "--at: 2.1 s is past the end, at 2 s"},
      {"a.png", {"--from", "-1"}, "--from: -1 s is before the start"},
      {"a.png", {"--from", "1", "--to", "0.5"}, "is before --from"},
      {"a.png", {"--at", "1", "--fps", "5"}, "but not both"},
      {"a.png", {"--fps", "0"}, "expected above 0"},
      {"a.png", {"--sensor", "slow", "--from", "0.1", "--to", "0.2"}, "no reading from 0.10 s to 0.20 s"},
      {"a.ply", {"--to", "1"}, "holds one reading"},
      {"%d_%d.png", {}, "only one number"},
      {"100%done.png", {}, "write %% for a percent sign"},
      {"%099999999999d.png", {}, "at most 32 digits"},
      {"a.apng", {"--sensor", "{type: rgb, width: 4000, height: 4000}"}, "300 million pixels"},
      {"a.png", {"--view", "side"}, "expected chase or top"},
      {"a.ply", {"--view", "top"}, "a view is a camera's"},
      {"a.png", {"--view", "top", "--sensor", tiny_depth}, "a view places the camera"},
      {"a.png", {"--weather", "ClearNon"}, "ClearNoon"},
      {"a.png", {"--colours", "palette"}, "for a semantic or an instance camera"},
      {"a.png", {"--map", "town"}, "a scenario names its own map"},
  };
  for (const auto& [out, options, message] : refusals)
    EXPECT_THAT(refusal(file, out, options), HasSubstr(message));
  EXPECT_THAT(refusal(trace_of(file), "a.png", {"--set", "a=1"}),
              HasSubstr("--set: this option is for a scenario"));
  EXPECT_THAT(refusal(scenario("{}", "step: 1 ms"), "a.png", {"--fps", "1000"}),
              HasSubstr("2001 frames are too many"));
}

TEST_F(RenderCommand, RefusesATimeAtWhichTheActorIsAbsent) {
  const std::string file = scenario("{}", "events: [{when: time >= 1, action: {destroy: box}}]");
  const Words box{"--actor", "box", "--sensor", tiny_depth};
  picture(file, box);
  EXPECT_THAT(said, HasSubstr("on box at 0.50 s"));
  EXPECT_THAT(refusal(file, "a.png", {"--actor", "box", "--at", "1.5"}),
              HasSubstr(R"("box" is absent at 1.50 s; it is first present at 0.00 s and last at 1.00 s)"));
}

TEST_F(RenderCommand, RefusesACorruptSensorWhichThePageOnlyMentions) {
  const std::unique_ptr<TraceReader> reader = open_trace(trace_of(scenario("{eye: " + tiny_depth + "}")));
  Frame frame = *reader->next();
  for (Event& event : frame.events) {
    if (auto* sensor = std::get_if<SensorAttached>(&event.what))
      std::get<CameraOptions>(sensor->spec.options).width = 2'000'000'000;
  }
  const std::string corrupt = folder.path() / "corrupt.trace";
  const std::unique_ptr<TraceWriter> writer = create_trace(corrupt, reader->header());
  writer->write(frame);
  writer->finish();
  EXPECT_THAT(refusal(corrupt, "a.png"), HasSubstr(R"(corrupt.trace: the sensor "eye" is not valid)"));
  EXPECT_THAT(roadtest({"trace", "view", corrupt, "-o", "-"}).out,
              HasSubstr(R"("problem":"the sensor \"eye\" is not)"));
}

TEST_F(RenderCommand, OverwritesNoInputAndNoLog) {
  const std::string text = "time,actor,x,y\n0,a,10,1.75\n";
  const std::string log = folder.write("1.csv", text);
  EXPECT_THAT(refusal(log, "1.csv", {"--map", "{street: {}}"}), HasSubstr("would overwrite the input"));
  EXPECT_THAT(refusal(scenario(), "1.csv"), HasSubstr("would overwrite a trace"));
  EXPECT_THAT(refusal(scenario(), "%d.csv"), HasSubstr("would overwrite a trace"));
  EXPECT_FALSE(fs::exists(folder.path() / "0.csv"));

  TownCache towns;
  EXPECT_THROW(Rendering(log, log, towns, {.map = "{street: {}}"}), InputError);
  EXPECT_EQ(bytes_of("1.csv"), text);
}

TEST_F(RenderCommand, TheLibraryWritesWhatTheCommandDoes) {
  TownCache towns;
  Rendering(scenario(), folder.path() / "own.png", towns, {.sensor = "colour", .at = 0.5}).write();
  EXPECT_EQ(bytes_of("own.png"), render(scenario(), "a.png", {"--sensor", "colour", "--at", "0.5"}));
}

}  // namespace
}  // namespace roadtest::test::render_test
