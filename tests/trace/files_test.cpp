// CSV logs and roadtest's own traces.

#include "roadtest/base/files.hpp"

#include "reading.hpp"
#include "roadtest/geometry/angle.hpp"
#include "roadtest/geometry/units.hpp"

namespace roadtest::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

constexpr std::string_view clean_log =
    "time,actor,type,x,y,z,yaw,speed,throttle,brake,steer,length,width\n"
    "0,ego,vehicle.audi.tt,1.5,2,0,90,4,0.5,0,-0.25,4,2\n"
    "0,kid,walker.pedestrian.0001,7,8,0.9,0,0,,,,0.5,0.5\n"
    "0.5,ego,vehicle.audi.tt,1.5,4,0,90,4,0,1,0,4,2\n";

class Files : public Reading {
 protected:
  std::string written(const char* name, const std::vector<Frame>& frames,
                      const TraceHeader& header = {}) const {
    const auto writer = create_trace(folder.path() / name, header);
    for (const Frame& frame : frames) writer->write(frame);
    writer->finish();
    return read_file(folder.path() / name, 1'000'000);
  }
};

using Csv = Files;

TEST_F(Csv, ReadsAndWritesItsColumns) {
  const std::vector<Frame> frames = read(clean_log);
  ASSERT_EQ(frames.size(), 2);
  const ActorState& ego = frames[0].actors[0];
  EXPECT_EQ(ego.pose.position, (Vec3{1.5, 2, 0}));
  EXPECT_NEAR(ego.velocity.y, 4, 1e-12);
  EXPECT_EQ(ego.control, (Control{.throttle = 0.5, .steer = -0.25}));
  EXPECT_EQ(frames[0].actor_info[0].half_size.xy(), (Vec2{2, 1}));
  EXPECT_EQ(frames[0].actor_info[1].kind, ActorKind::walker);
  EXPECT_FALSE(frames[1].actors[1].present);
  EXPECT_EQ(written("log.csv", frames), clean_log);
}

TEST_F(Csv, ReadsAsCleanWhatASpreadsheetSaved) {
  EXPECT_EQ(read("\xEF\xBB\xBF"
                 "Drive of Monday;;\r\n"
                 "\r\n"
                 "Actor;Time (s);Type;X [m];Y;Z;Yaw;Speed;Throttle;Brake;Steer;Length;Width;Note;\r\n"
                 "ego;0,5;vehicle.audi.tt;1,5;4;0;90;4;0;1;0;4;2;\"late; \"\"out of order\"\"\";\r\n"
                 ";;;;;;;;;;;;;;\r\n"
                 "\"ego\"; 0 ;vehicle.audi.tt;1,5;2;0;9,0E+01;4;0,5;0;-0,25;4;2;;\r\n"
                 "kid;0;walker.pedestrian.0001;7;8;0,9;0;0;#N/A;;;0,5;0,5;;"),
            read(clean_log));
}

TEST_F(Csv, KeepsNamesApartThatDifferOnlyInInvalidBytes) {
  EXPECT_EQ(read("time,actor,x,y\n0,M\xFCller,0,0\n1,M\xF6ller,1,0\n").at(1).actor_info.size(), 2);
}

TEST_F(Csv, StreamsALongLogInUtf16) {
  std::string latin1 = std::string(70'000, '-') + "\r\ntime;actor;x;y\r\n";
  for (int i = 0; i < 9000; ++i) latin1 += std::to_string(i) + ";Zo\xEB;" + std::to_string(i) + ";0\r\n";
  std::string utf16 = "\xFF\xFE";
  for (const char letter : latin1) utf16 += {letter, '\0'};
  const std::vector<Frame> frames = read(utf16);
  ASSERT_EQ(frames.size(), 9000);
  ASSERT_EQ(frames.back().actor_info.size(), 1);
  EXPECT_EQ(frames.back().actor_info[0].name, "Zoë");
  for (const Frame& frame : frames) ASSERT_EQ(frame.actors[0].pose.position.x, frame.time);
  EXPECT_THAT(refusal(utf16 + std::string("x\0\n\0", 4)), HasSubstr(":9003:"));
}

TEST_F(Csv, WorksOutMotionFromPositionsAloneAndClaimsNoMore) {
  const auto reader = open("time,actor,x,y\n0,a,0,0\n2,a,6,6\n");
  EXPECT_EQ(reader->header().channels, (TraceChannels{false, false, false, false}));
  const ActorState first = frames_of(*reader).at(0).actors.at(0);
  EXPECT_EQ(first.velocity, (Vec3{3, 3, 0}));
  EXPECT_NEAR(first.pose.yaw, pi / 4, 1e-12);
}

TEST_F(Csv, WarnsOfEmptyCellsThatCouldChangeAVerdict) {
  const auto warnings = [&](const std::string& second_row) {
    const auto reader = open("time,actor,x,y,z,yaw,throttle,brake,steer\n0,a,0,0,30,0,1,0,0\n" + second_row);
    std::string all;
    for (const Diagnostic& warning : reader->warnings()) all += warning.message;
    return all;
  };
  EXPECT_EQ(warnings("0,b,1,0,30,0,1,0,0\n"), "");
  EXPECT_EQ(warnings("0,b,1,0,,0,1,0,0\n"),
            "\"b\" has no z, so it collides on any level that it could be on");
  EXPECT_TRUE(warnings("0,b,1,0,30,,1,0,0\n").starts_with("\"b\" has no yaw and never moves"));
  EXPECT_TRUE(warnings("0,b,1,0,30,0,1,0,\n").ends_with("so no controls are read"));
}

TEST_F(Csv, KeepsNamesAsText) {
  const std::vector<std::pair<std::string, std::string>> cells{
      {"=1+1", "'=1+1"},  {"@x", "'@x"},
      {"-2", "'-2"},      {"007", "'007"},
      {"1e3", "'1e3"},    {"174", "174"},
      {"a,b", "\"a,b\""}, {"say \"hi\"\nagain", "\"say \"\"hi\"\"\nagain\""}};
  for (const auto& [name, cell] : cells) {
    std::vector<Frame> frames = read(clean_log);
    for (Frame& frame : frames) frame.actor_info[0].name = name;
    const std::string log = written("log.csv", frames);
    EXPECT_THAT(log, HasSubstr("\n0," + cell + ",vehicle"));
    EXPECT_EQ(read(log).at(0).actor_info.at(0).name, name);
  }
}

TEST_F(Csv, IsRefusedWithThePlaceAndTheCause) {
  const std::vector<std::array<std::string, 3>> faults{
      {"", "file:", "empty"},
      {"a,b\n1,2\n", "file:", "lacks the header"},
      {"time,actor,x,y\n", "file:", "no rows"},
      {"time,actor,x\n0,a,1\n", ":1:1:", "no column \"y\""},
      {"time,actor,x,y,speed (km/h)\n0,a,1,2,3\n", ":1:16:", "must be in m/s"},
      {"time,actor,x,y\n0,a,1 m,2\n", ":2:5:", "not a plain number"},
      {"time,actor,x,y\n0,a,,2\n", ":2:5:", "must be known"},
      {"time,actor,x,y\n0,a,1,2,3\n", ":2:9:", "5 cells"},
      {"time,actor,x,y\n0,\"a,1,2\n", ":2:3:", "never closed"},
      {"time,actor,x,y\n0,a,1,2\n0,a,1,3\n", ":3:", "already has a row"},
      {"time,actor,x,y\n0,a,\"1,234\",2\n", ":2:5:", "thousands separator"},
      {"time,actor,x,y,brake\n0,a,1,2,80\n", ":2:9:", "not from 0 to 1"},
      {"time,actor,x,y,yaw\n0,a,1,2,0\n1,a,1", ":3:", "ends in the middle"},
  };
  for (const auto& [log, place, cause] : faults)
    EXPECT_THAT(refusal(log), AllOf(HasSubstr(place), HasSubstr(cause)));
}

class StoredTrace : public Files {
 protected:
  StoredTrace() {
    frames[0].lights = {LightState::red, LightState::off};
    frames[1].lights = {LightState::green, LightState::off};
    frames[1].actors[0].pose.position.x = 1.0 / 3;
    frames[1].actors[0].gear = -1;
    const Route route{.cost = 12, .legs = {{LaneId{3}, 1, 2}}, .turns = {RoadOption::left}};
    frames[1].events = {{ActorId{0}, route},
                        {ActorId{0}, Collision{ActorId{1}, 80}},
                        {ActorId{1}, WalkerEvent::stuck},
                        {std::nullopt, Fired{"runs out"}}};
  }

  std::vector<Frame> frames = read(clean_log);
};

TEST_F(StoredTrace, GivesBackTheSameFrames) {
  const auto reader =
      open(written("run.trace", frames, {.title = "a run", .map = "town", .signals = {"10", "11"}}));
  EXPECT_EQ(reader->header().title, "a run");
  EXPECT_EQ(reader->header().map, "town");
  EXPECT_EQ(frames_of(*reader), frames);
}

TEST_F(StoredTrace, IsRefusedWhereverItIsCutOrChanged) {
  const std::string whole = written("run.trace", frames);
  for (std::size_t at = 0; at < whole.size(); ++at) {
    std::string changed = whole;
    changed[at] = static_cast<char>(changed[at] ^ 1);
    EXPECT_NE(refusal(changed), "") << at;
    EXPECT_NE(refusal(whole.substr(0, at)), "") << at;
  }
  EXPECT_THAT(refusal(whole + "x"), HasSubstr("byte " + std::to_string(whole.size())));
}

TEST_F(StoredTrace, OfAnotherVersionSaysSo) {
  std::string bytes = written("run.trace", frames);
  ASSERT_TRUE(bytes.starts_with(std::string_view("roadtest trace\n\5\0", 17)));
  bytes[15] = 6;
  EXPECT_THAT(refusal(bytes), HasSubstr("this trace has format 6, and this roadtest reads formats 1 to 5"));
}

TEST_F(StoredTrace, ReplacesTheOldOneOnlyWhenFinished) {
  const std::string old = written("run.trace", frames);
  create_trace(folder.path() / "run.trace", {})->write(frames[0]);
  EXPECT_EQ(read_file(folder.path() / "run.trace", old.size()), old);
}

}  // namespace
}  // namespace roadtest::test
