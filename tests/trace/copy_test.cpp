// A copy of a sampler or a follower, taken in mid-trace, goes on exactly as the original would have.

#include <chrono>

#include "reading.hpp"
#include "roadtest/map/generators.hpp"
#include "roadtest/map/opendrive.hpp"
#include "roadtest/runner/trace_follower.hpp"
#include "roadtest/trace/sampler.hpp"
#include "support/recorder.hpp"

namespace roadtest::test {
namespace {

namespace fs = std::filesystem;

/// Eleven Frames a second apart, with a car at x = 10 t, and a second car from 3 s to 7 s.
class TraceCopy : public testing::TestWithParam<std::string> {
 protected:
  TraceCopy() {
    Recorder recorder("");
    recorder.add(1, Recorder::vehicle, "vehicle.audi.tt", "hero", {});
    recorder.box(1, {2, 1, 0.7});
    for (int second = 0; second <= 10; ++second) {
      if (second == 3) recorder.add(2, Recorder::vehicle, "vehicle.audi.tt", "", {});
      if (second == 8) recorder.remove(2);
      recorder.pose(1, {10.0 * second, 0, 0});
      if (second >= 3 && second < 8) recorder.pose(2, {5.0 * second, 9, 0});
      recorder.frame(second);
    }
    file = folder.write("drive.log", recorder.bytes());
    if (GetParam() != "log") convert();
  }

  void convert() {
    const auto reader = open_trace(file);
    const auto writer = create_trace(file.replace_extension(GetParam()), reader->header());
    for (const Frame& frame : frames_of(*reader)) writer->write(frame);
    writer->finish();
  }

  TempDir folder;
  fs::path file;
};

TEST_P(TraceCopy, ASamplerGoesOnWithoutItsOriginal) {
  for (const int copied_at : {-1, 0, 4, 10}) {
    std::vector<int> seconds_seen;
    const auto note = [&](const Frame& frame) { seconds_seen.push_back(static_cast<int>(frame.time)); };
    auto original = std::make_unique<TraceSampler>(TraceCursor(file));
    original->advance_to(copied_at + 0.5, note);
    TraceSampler copy = *original;
    original->advance_to(infinity, [](const Frame& /*frame*/) {});
    original.reset();

    for (int second = std::max(copied_at, 0); second <= 10; ++second) {
      copy.advance_to(second + 0.75, note);
      EXPECT_NEAR(copy.state(ActorId{0}).pose.position.x, std::min(10 * second + 7.5, 100.0), 1e-4);
    }
    EXPECT_THAT(seconds_seen, testing::ElementsAre(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10));
  }
}

TEST_P(TraceCopy, IsRefusedOnceTheFileHasChangedOrGone) {
  const TraceCursor cursor(file);
  const auto copying = [&] { return TraceCursor(cursor); };
  const auto refused = testing::ThrowsMessage<InputError>(
      testing::StartsWith(file.string() + ": this trace was changed or removed"));
  const fs::file_time_type modified = fs::last_write_time(file);

  fs::last_write_time(file, modified + std::chrono::seconds(2));
  EXPECT_THAT(copying, refused);
  fs::resize_file(file, fs::file_size(file) - 1);
  fs::last_write_time(file, modified);
  EXPECT_THAT(copying, refused);
  fs::remove(file);
  EXPECT_THAT(copying, refused);
}

TEST_P(TraceCopy, AFollowerGoesOnWithoutItsOriginal) {
  struct Replay {
    World world;
    TraceFollower follower;
  };
  const Map map = parse_opendrive(to_opendrive(StreetOptions{}));
  const auto frames_of_replay = [&](int copied_at) {
    auto replay = std::make_unique<Replay>(Replay{World(map, {.step = 0.25}), {{.file = file}, map}});
    replay->follower.start(replay->world);
    std::vector<Frame> frames;
    for (int tick = 0; tick < 48; ++tick) {
      if (tick == copied_at) replay = std::make_unique<Replay>(*replay);
      replay->follower.step(replay->world);
      replay->world.tick();
      frames.push_back(replay->world.frame());
    }
    return frames;
  };

  const std::vector<Frame> uncopied = frames_of_replay(-1);
  EXPECT_NEAR(uncopied.at(21).actors.at(1).pose.position.x, 5 * 5.5, 1e-4);
  for (const int copied_at : {0, 5, 18, 45}) EXPECT_EQ(frames_of_replay(copied_at), uncopied) << copied_at;
}

INSTANTIATE_TEST_SUITE_P(Formats, TraceCopy, testing::Values("log", "trace", "csv"),
                         [](const auto& format) { return format.param; });

}  // namespace
}  // namespace roadtest::test
