#include <algorithm>
#include <vector>

#include <fmt/format.h>

#include "findings.hpp"
#include "line_watch.hpp"
#include "roadtest/oracles/traffic_rules.hpp"
#include "subjects.hpp"
#include "wording.hpp"

namespace roadtest {
namespace {

constexpr double default_limit = from_kmh(30);
/// CARLA applies a sign once the vehicle meets a box that ends at it, so a higher limit holds from here.
constexpr double sign_box_length = 3;

class SpeedLimitJudge final : public CopyableExpectation<SpeedLimitJudge> {
 public:
  SpeedLimitJudge(const ObeysSpeedLimit& options, const Map& map)
      : options_(options),
        map_(&map),
        subjects_(options.actor, {ActorKind::vehicle}),
        signs_(map, SignalKind::speed_limit) {}

  void observe(const FrameContext& now) override {
    const Frame& frame = now.frame;
    signs_.begin(frame);
    for (const ActorId vehicle : subjects_.update(frame)) {
      // A vehicle that starts beside a sign has seen it, although its front never passed it.
      const double beside = drivers_[vehicle].limit == 0 ? 2 * frame.info(vehicle).half_size.x : 0;
      const std::span<const Encounter> signs = signs_.look(frame, vehicle, sign_box_length + beside);
      if (frame.state(vehicle).present) judge(now, vehicle, signs, beside);
    }
  }

  Verdict conclude(const FrameContext& end) override {
    const Frame& last = end.frame;
    if (subjects_.empty()) return subjects_.never_appeared(last);
    return findings_.verdict(fmt::format("{} kept to the limit; the nearest was {} under a limit of {}",
                                         subjects_.who(last), kmh(nearest_speed_), kmh(nearest_limit_)));
  }

 private:
  /// A limit that has been replaced, and holds until its grace is over.
  struct Former {
    double limit;
    double until;
  };
  struct Driver {
    std::optional<double> sign;
    double limit = 0;
    std::vector<Former> former;
  };

  void judge(const FrameContext& now, ActorId vehicle, std::span<const Encounter> signs, double beside) {
    const Frame& frame = now.frame;
    const ActorState& state = frame.state(vehicle);
    Driver& driver = drivers_[vehicle];
    double coming = 0;
    for (const Encounter& sign : signs) {
      const double limit = map_->signal(sign.line->signal).speed_limit;
      if (sign.passed || (sign.in_lane && sign.ahead < 0 && sign.ahead >= -beside)) driver.sign = limit;
      if (sign.in_lane && sign.ahead >= 0 && sign.distance <= sign_box_length)
        coming = std::max(coming, limit);
    }
    const double posted = driver.sign ? *driver.sign : limit_without_sign(now, vehicle);
    const double limit = std::max(coming, with_grace(driver, posted, frame.time));
    const double speed = ground_speed(state);
    const double margin = limit * (1 + options_.tolerance) - speed;
    if (margin >= findings_.margin()) return;
    findings_.note(margin);
    nearest_speed_ = speed;
    nearest_limit_ = limit;
    if (margin >= 0 || findings_.has_failed()) return;
    findings_.fail(moment_of(frame, vehicle),
                   fmt::format("{} drove at {} where the limit is {}; expected at most {}",
                               called(frame, vehicle), kmh(speed), kmh(limit), kmh(speed + margin)));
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
    // The ways from a fork overlap at first, and the vehicle may be on any that it has not left.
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

  double with_grace(Driver& driver, double limit, double time) const {
    if (limit < driver.limit) driver.former.push_back({driver.limit, time + options_.grace});
    driver.limit = limit;
    std::erase_if(driver.former, [&](const Former& former) { return time >= former.until - time_slack; });
    for (const Former& former : driver.former) limit = std::max(limit, former.limit);
    return limit;
  }

  ObeysSpeedLimit options_;
  const Map* map_;
  Subjects subjects_;
  LineWatch signs_;
  PerActor<Driver> drivers_;
  LaneTracker own_lanes_;
  Findings findings_;
  double nearest_speed_ = 0;
  double nearest_limit_ = 0;
};

}  // namespace

std::unique_ptr<Expectation> expect(const ObeysSpeedLimit& options, const OracleContext& context) {
  return std::make_unique<SpeedLimitJudge>(options, context.town.map());
}

}  // namespace roadtest
