#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/format.h>

#include "actor_selection.hpp"
#include "margin_tracker.hpp"
#include "movement.hpp"
#include "roadtest/geometry/sweep.hpp"
#include "roadtest/model/footprint.hpp"
#include "roadtest/oracles/lane_keeping.hpp"
#include "wording.hpp"

namespace roadtest {
namespace {

/// A step of more metres than this is also judged between its two Frames, every `sweep_spacing` metres.
constexpr double longest_unswept_step = 2.5;
constexpr double sweep_spacing = 1;
/// The sideways acceleration, in m/s², with which a vehicle may have swerved from the path between two poses.
constexpr double unseen_acceleration = 6;
/// The most samples along a step, and to each side of it.
constexpr double most_sweep_samples = 1000;
constexpr double most_side_samples = 16;

class GroundOracle final : public CopyableExpectation<GroundOracle> {
 public:
  GroundOracle(const Map& map, WrongGround ground, const std::string& actor, double max_share)
      : map_(&map), ground_(ground), selection_(actor, {ActorKind::vehicle}), max_share_(max_share) {}

  void observe(const FrameContext& now) override {
    const Frame& frame = now.frame;
    const double elapsed = frame.time - std::exchange(time_, frame.time);
    for (const ActorId vehicle : selection_.update(frame)) {
      const ActorState& state = frame.state(vehicle);
      const ActorState before = std::exchange(states_[vehicle], state);
      if (!state.present) continue;
      movement_.observe(frame, vehicle);
      judge(frame, vehicle, signed_footprint_share(ground_, *map_, frame, vehicle, now.lanes_or(own_lanes_)));
      if (before.present) sweep(frame, vehicle, before, elapsed);
    }
  }

  Verdict conclude(const FrameContext& end) override {
    const Frame& last = end.frame;
    if (selection_.empty()) return selection_.never_appeared(last);
    const double worst = std::max(0.0, worst_share());
    if (margins_.least_margin() == infinity) margins_.record_margin(max_share_);
    return movement_.qualified(margins_.verdict(fmt::format(
        "{} had at most {} of a footprint {}", selection_.description(last), percent(worst), where())));
  }

 private:
  std::string_view where() const {
    return ground_ == WrongGround::oncoming ? "on oncoming lanes" : "off the roadway";
  }
  double worst_share() const { return max_share_ - margins_.least_margin(); }

  void judge(const Frame& frame, ActorId vehicle, std::optional<double> share, std::optional<Vec3> at = {}) {
    if (!share) return;
    margins_.record_margin(max_share_ - *share);
    if (*share <= max_share_ || margins_.has_failed()) return;
    Moment moment = moment_of(frame, vehicle);
    if (at) moment.position = at;
    margins_.fail(
        std::move(moment),
        fmt::format("{} had {} of its footprint {}{}; expected at most {}", subject_name(frame, vehicle),
                    percent(*share), where(),
                    at ? " at " + coordinates(at->xy()) + ", between two ticks" : "", percent(max_share_)));
  }

  /// Judges a long step between its two Frames. The true path is unknown, so each place along the step counts
  /// with the least share of the places abreast of it that the vehicle could have reached.
  void sweep(const Frame& frame, ActorId vehicle, const ActorState& before, double elapsed) {
    const ActorState& state = frame.state(vehicle);
    const Vec2 from = before.pose.position.xy();
    const Vec2 to = state.pose.position.xy();
    if (distance_squared(from, to) <= longest_unswept_step * longest_unswept_step ||
        teleported(from, to, elapsed, ground_speed(before), ground_speed(state)))
      return;
    // The boxes are at the origins, since only poses are wanted.
    const auto moving = [](const ActorState& end) {
      return MovingBox{{.centre = end.pose.position, .forward = end.forward}, end.velocity.xy()};
    };
    const Sweep path(moving(before), moving(state), elapsed);
    // An S-bend with acceleration a strays at most a t² / 32 from its chord.
    const double reach = unseen_acceleration * elapsed * elapsed / 32;
    const double samples = std::min(most_sweep_samples, std::ceil(distance(from, to) / sweep_spacing));
    for (int i = 1; i < samples; ++i) {
      const Box at = path.at(i / samples);
      judge(frame, vehicle, least_share_abreast(frame, vehicle, at.centre, at.forward, reach), at.centre);
    }
  }

  /// The least share within `reach` to either side, or nothing if it is no more than a share already seen.
  std::optional<double> least_share_abreast(const Frame& frame, ActorId vehicle, Vec3 position, Vec2 forward,
                                            double reach) {
    const double samples = std::min(most_side_samples, std::ceil(2 * reach / sweep_spacing));
    double least = infinity;
    // From the middle outward, since the middle is the most likely to end the search.
    for (int i = 0; i <= 2 * samples; ++i) {
      const int steps_right = i % 2 == 0 ? i / 2 : -(i + 1) / 2;
      const Vec2 aside = right_of(forward) * (i == 0 ? 0 : reach * steps_right / samples);
      const std::optional<double> share = share_at(frame, vehicle, position + with_z(aside, 0), forward);
      if (!share || *share <= worst_share()) return std::nullopt;
      least = std::min(least, *share);
    }
    return least;
  }

  std::optional<double> share_at(const Frame& frame, ActorId vehicle, Vec3 position, Vec2 forward) {
    if (between_.actors.size() < frame.actors.size()) {
      between_.actor_info = frame.actor_info;
      between_.actors = frame.actors;
    }
    ActorState& state = between_.actors[index_of(vehicle)];
    state.pose.position = position;
    state.forward = forward;
    return signed_footprint_share(ground_, *map_, between_, vehicle, lanes_between_);
  }

  const Map* map_;
  WrongGround ground_;
  ActorSelection selection_;
  double max_share_;
  LaneTracker own_lanes_;
  MarginTracker margins_;
  MovementDetector movement_;

  double time_ = 0;
  PerActor<ActorState> states_;  ///< In the previous Frame.
  Frame between_;                ///< Scratch space, which holds a pose between two Frames.
  LaneTracker lanes_between_;
};

}  // namespace

std::unique_ptr<Expectation> expect(const StaysOnRoad& options, const OracleContext& context) {
  require(context, &TraceChannels::bodies, "stays_on_road");
  return std::make_unique<GroundOracle>(context.town.map(), WrongGround::off_roadway, options.actor,
                                        options.max_share);
}

std::unique_ptr<Expectation> expect(const KeepsDirection& options, const OracleContext& context) {
  require(context, &TraceChannels::bodies, "keeps_direction");
  return std::make_unique<GroundOracle>(context.town.map(), WrongGround::oncoming, options.actor,
                                        options.max_share);
}

}  // namespace roadtest
