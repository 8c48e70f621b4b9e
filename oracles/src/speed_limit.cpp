#include <algorithm>
#include <vector>

#include <fmt/format.h>

#include "actor_selection.hpp"
#include "line_detector.hpp"
#include "margin_tracker.hpp"
#include "movement.hpp"
#include "roadtest/oracles/traffic_rules.hpp"
#include "sign_behind.hpp"
#include "wording.hpp"

namespace roadtest {
namespace {

constexpr double default_limit = from_kmh(30);
/// The length of a sign's trigger box in CARLA, in metres. A higher limit applies from this far before the
/// sign.
constexpr double sign_box_length = 3;

class SpeedLimitOracle final : public CopyableExpectation<SpeedLimitOracle> {
 public:
  SpeedLimitOracle(const ObeysSpeedLimit& options, const TownView& town)
      : options_(options),
        map_(&town.map()),
        selection_(options.actor, {ActorKind::vehicle}),
        signs_(town, SignalKind::speed_limit) {}

  void observe(const FrameContext& now) override {
    const Frame& frame = now.frame;
    signs_.begin(frame);
    for (const ActorId vehicle : selection_.update(frame)) {
      movement_.observe(frame, vehicle);
      const bool is_new = vehicles_[vehicle].limit == 0;
      if (is_new && !options_.limits_from_signs) {
        if (const Signal* sign = speed_sign_behind(*map_, frame.state(vehicle)))
          vehicles_[vehicle].sign = sign->speed_limit;
      }
      // A vehicle that starts beside a sign has seen it, although its front never passed it.
      const double beside = is_new ? 2 * frame.info(vehicle).half_size.x : 0;
      const std::span<const NearbyLine> signs = signs_.detect(frame, vehicle, sign_box_length + beside);
      if (frame.state(vehicle).present) judge(now, vehicle, signs, beside);
    }
  }

  Verdict conclude(const FrameContext& end) override {
    const Frame& last = end.frame;
    if (selection_.empty()) return selection_.never_appeared(last);
    return movement_.qualified(margins_.verdict(
        fmt::format("{} kept to the limit; the nearest was {} under a limit of {}",
                    selection_.description(last), kmh(nearest_speed_), kmh(nearest_limit_))));
  }

 private:
  /// A replaced limit, which still applies until its grace period ends.
  struct PreviousLimit {
    double limit;
    double until;
  };
  struct VehicleState {
    std::optional<double> sign;
    double limit = 0;
    std::vector<PreviousLimit> former;
  };

  void judge(const FrameContext& now, ActorId vehicle, std::span<const NearbyLine> signs, double beside) {
    const Frame& frame = now.frame;
    const ActorState& state = frame.state(vehicle);
    VehicleState& tracked = vehicles_[vehicle];
    double upcoming = 0;
    double latest = -infinity;
    for (const NearbyLine& sign : signs) {
      const double limit = map_->signal(sign.line->signal).speed_limit;
      const bool starts_beside = sign.in_lane && sign.ahead < 0 && sign.ahead >= -beside &&
                                 dot(sign.line->forward, state.forward) > 0;
      // Of several signs that one step passes, the nearest is the last.
      if ((sign.passed || starts_beside) && sign.ahead > latest) {
        latest = sign.ahead;
        tracked.sign = limit;
      }
      if (sign.in_lane && sign.ahead >= 0 && sign.distance <= sign_box_length)
        upcoming = std::max(upcoming, limit);
    }
    const double posted = tracked.sign ? *tracked.sign : limit_without_sign(now, vehicle);
    const double limit = std::max(upcoming, with_grace(tracked, posted, frame.time));
    const double speed = ground_speed(state);
    const double margin = limit * (1 + options_.tolerance) - speed;
    if (margin >= margins_.least_margin()) return;
    margins_.record_margin(margin);
    nearest_speed_ = speed;
    nearest_limit_ = limit;
    if (margin >= 0 || margins_.has_failed()) return;
    margins_.fail(moment_of(frame, vehicle),
                  fmt::format("{} drove at {} where the limit is {}; expected at most {}",
                              subject_name(frame, vehicle), kmh(speed), kmh(limit), kmh(speed + margin)));
  }

  double limit_without_sign(const FrameContext& now, ActorId vehicle) {
    if (options_.limits_from_signs) return default_limit;
    const ActorState& state = now.frame.state(vehicle);
    const std::optional<LanePosition> position =
        now.lanes_or(own_lanes_).locate(*map_, now.frame, vehicle, ReferencePoint::origin);
    if (!position) return default_limit;
    const Lane& lane = map_->lane(position->waypoint.lane);
    double limit = record_at(position->waypoint);
    if (!lane.junction || ground_speed(state) <= limit) return limit;
    // A junction's branches overlap at first, so the highest limit of the branches under the vehicle applies.
    for (const LaneId before : lane.predecessors) {
      for (const LaneId way : map_->lane(before).successors) {
        const Lane& other = map_->lane(way);
        const Waypoint abreast{way,
                               other.s_after(std::min(other.length(), lane.progress(position->waypoint.s)))};
        if (distance(map_->pose(abreast).position.xy(), state.pose.position.xy()) < map_->width(abreast) / 2)
          limit = std::max(limit, record_at(abreast));
      }
    }
    return limit;
  }

  double record_at(Waypoint at) const { return map_->speed_record(at).value_or(default_limit); }

  double with_grace(VehicleState& tracked, double limit, double time) const {
    if (limit < tracked.limit) tracked.former.push_back({tracked.limit, time + options_.grace});
    tracked.limit = limit;
    std::erase_if(tracked.former,
                  [&](const PreviousLimit& former) { return time >= former.until - time_epsilon; });
    for (const PreviousLimit& former : tracked.former) limit = std::max(limit, former.limit);
    return limit;
  }

  ObeysSpeedLimit options_;
  const Map* map_;
  ActorSelection selection_;
  LineDetector signs_;
  PerActor<VehicleState> vehicles_;
  LaneTracker own_lanes_;
  MarginTracker margins_;
  MovementDetector movement_;
  double nearest_speed_ = 0;
  double nearest_limit_ = 0;
};

}  // namespace

std::unique_ptr<Expectation> expect(const ObeysSpeedLimit& options, const OracleContext& context) {
  return std::make_unique<SpeedLimitOracle>(options, context.town);
}

}  // namespace roadtest
