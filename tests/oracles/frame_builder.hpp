#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <gtest/gtest.h>

#include "roadtest/model/expectation.hpp"

namespace roadtest::test {

/// Road 1 runs 300 m along x. From y = -5.5 to 9: a sidewalk, oncoming lane 1, lanes -1 and -2 (centres at
/// y = 1.75 and 5.25) and a sidewalk. The centre line is solid; that between -1 and -2 is broken up to x =
/// 100 and solid from there. The limit is 50 km/h up to x = 200, then 30 km/h. Road 2 is the same, 6 m
/// higher.
const TownView& street();
/// The street, with light "10" (signal 0) on lane -1 of road 1 at x = 150.
const TownView& street_with_light();
/// The street with a stop sign, or a 70 km/h sign, in place of the light.
const TownView& street_with_stop_sign();
const TownView& street_with_speed_sign();
/// A lane along y = 1.75 forks at x = 100: straight on, or right round (100, 20). Light "10" (signal 0)
/// governs only the straight way.
const TownView& forked_road();
/// A lane bends right round (0, 50), at a radius of 48.25 m, with a stop sign a quarter turn on.
const TownView& bend();
/// A town that has no map, as for a log whose map was not found.
const TownView& no_town();

/// A signal of the OpenDRIVE `type`, for the traffic that moves with s or against it.
struct RoadsideSignal {
  std::string type;
  double s = 0;
  bool with_s = true;
  double limit_kmh = 0;
};
/// Road 1 runs 1 km along x, with a 3.5 m lane each way and a limit of 50 km/h. It starts at a height of 10
/// m.
std::unique_ptr<TownView> two_way_road(const std::vector<RoadsideSignal>& signals, bool left_hand_traffic,
                                       double grade = 0);

/// The first actor that a test adds.
inline constexpr ActorId ego{0};

/// Builds the Frames of a run, with no simulation. Cars are 4 m by 2 m, and walkers are 0.5 m square.
class FrameBuilder {
 public:
  /// Adds an actor to the latest Frame, at rest and by default facing along x.
  ActorId car(std::string name, Vec3 at, double yaw_degrees = 0);
  ActorId walker(std::string name, Vec2 at);

  Frame& frame() { return frames_.back(); }
  const std::vector<Frame>& frames() const { return frames_; }
  ActorState& state(ActorId actor) { return frame().actors[index_of(actor)]; }
  void set_velocity(ActorId actor, Vec2 velocity) { state(actor).velocity = with_z(velocity, 0); }
  void place(ActorId actor, Vec3 at, double yaw_degrees = 0);

  /// Appends Frames in which every actor keeps its velocity.
  void advance(double duration, double step = 0.1);
  void drive(ActorId actor, Vec2 velocity, double duration, double step = 0.1);

  template <class Options>
  Verdict judge(const Options& options, const TownView& town = no_town(), TraceChannels channels = {}) const {
    return judged_by(*expect(options, OracleContext{town, channels}));
  }

 private:
  ActorId add(ActorInfo info, Vec3 at, double yaw_degrees);
  Verdict judged_by(Expectation& expectation) const;

  std::vector<Frame> frames_{1};
};

testing::AssertionResult passes(const Verdict& verdict);
/// The verdict is a pass, with a margin within 0.02 of `margin`.
testing::AssertionResult passes(const Verdict& verdict, double margin);
/// The verdict is a real failure at `time`, and its message contains `words`.
testing::AssertionResult fails_at(const Verdict& verdict, double time, std::string_view words);
testing::AssertionResult is_untested(const Verdict& verdict, std::string_view words);

}  // namespace roadtest::test
