#include <algorithm>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "actor_selection.hpp"
#include "line_detector.hpp"
#include "roadtest/base/diagnostic.hpp"
#include "roadtest/geometry/units.hpp"
#include "roadtest/oracles/progress.hpp"
#include "verdicts.hpp"
#include "wording.hpp"

namespace roadtest {
namespace {

/// A vehicle counts as having moved once it is this many metres from its start, which is more than noise.
constexpr double least_move = 0.5;
/// A stop up to this many metres beyond `max_gap` is still reported as a stop for the line or obstacle.
constexpr double extra_range = 50;
/// The spacing, in metres, of the points at which a lane is tested for an obstacle.
constexpr double probe_spacing = 0.5;

/// The lanes that lie ahead of a vehicle's front.
class LanesAhead {
 public:
  struct Stretch {
    LaneId lane{};
    /// Metres from the vehicle's front to the lane's entry; negative for the current lane.
    double entry = 0;
  };

  /// The lanes within `range` ahead; empty if the vehicle faces against its lane. The span is valid until the
  /// next call.
  std::span<const Stretch> explore(const Map& map, const LanePosition& front, Vec2 heading, double range) {
    stretches_.clear();
    if (dot(front.forward, heading) > 0) stretches_.push_back({front.waypoint.lane, -front.distance});
    for (std::size_t i = 0; i < stretches_.size(); ++i) {
      const auto [lane, entry] = stretches_[i];
      const double exit = entry + map.centre_line(lane).back().distance;
      if (exit > range) continue;
      for (const LaneId next : map.lane(lane).successors) {
        if (std::ranges::find(stretches_.begin() + 1, stretches_.end(), next, &Stretch::lane) ==
            stretches_.end())
          stretches_.push_back({next, exit});
      }
    }
    return stretches_;
  }

 private:
  std::vector<Stretch> stretches_;
};

/// The distance from the lane's entry to `at`, in metres along the lane's centre line.
double distance_along(const Map& map, Waypoint at) {
  const Lane& lane = map.lane(at.lane);
  const std::span<const CentrePoint> centre = map.centre_line(at.lane);
  const auto after = std::ranges::partition_point(
      centre.subspan(1, centre.size() - 2),
      [&](const CentrePoint& point) { return lane.progress(point.s) < lane.progress(at.s); });
  const CentrePoint& before = *(after - 1);
  const double share = after->s == before.s ? 0 : (at.s - before.s) / (after->s - before.s);
  return before.distance + (after->distance - before.distance) * share;
}

/// True if `body` overlaps the lane within `range` ahead of the vehicle's front.
bool stands_on(const Map& map, LanesAhead::Stretch stretch, const Box& body, double range) {
  const std::span<const CentrePoint> centre = map.centre_line(stretch.lane);
  for (std::size_t i = 1; i < centre.size(); ++i) {
    const CentrePoint& from = centre[i - 1];
    const double span = centre[i].distance - from.distance;
    const double first = std::max(0.0, -stretch.entry - from.distance);
    const double last = std::min(span, range - stretch.entry - from.distance);
    for (int probe = 0; first + probe * probe_spacing < last; ++probe) {
      const Vec3 point = lerp(from.position, centre[i].position, (first + probe * probe_spacing) / span);
      const Vec2 offset = nearest_point(body, point.xy()) - point.xy();
      if (length(offset) < from.width / 2 && dot(offset, from.forward) >= 0 &&
          std::abs(body.centre.z - body.half_size.z - point.z) < level_tolerance)
        return true;
    }
  }
  return false;
}

/// One vehicle's stops and failures so far.
struct StopProgress {
  struct Rest {
    double gap = 0;
    const SignalLine* line = nullptr;  ///< Null when the target is an actor.
    Moment moment{};
  };

  std::optional<Vec2> start;
  bool has_moved = false;
  double speed_before = 0;
  std::optional<LanePosition> front;
  std::optional<Rest> best;
  std::optional<Verdict> overrun;  ///< Set once the vehicle has crossed the line or hit the obstacle.
};

class StopOracle final : public CopyableExpectation<StopOracle> {
 public:
  StopOracle(const Stops& options, const TownView& town, std::optional<SignalKind> kind)
      : options_(options), map_(&town.map()), kind_(kind), selection_(options.actor, {ActorKind::vehicle}) {
    if (kind) {
      lines_.emplace(town, *kind);
    } else {
      obstacle_.emplace(
          ActorSelection(options.before, {ActorKind::vehicle, ActorKind::walker, ActorKind::prop}));
    }
  }

  void observe(const FrameContext& now) override {
    const Frame& frame = now.frame;
    if (lines_) lines_->begin(frame);
    if (obstacle_) obstacle_->update(frame);
    for (const ActorId vehicle : selection_.update(frame)) {
      StopProgress& progress = progress_[vehicle];
      if (lines_) check_lines(frame, vehicle, progress);
      const ActorState& state = frame.state(vehicle);
      if (!state.present || (obstacle_ && obstacle_->includes(vehicle))) continue;
      if (obstacle_) check_obstacle(frame, vehicle, progress);

      if (!progress.start) progress.start = state.pose.position.xy();
      progress.has_moved =
          progress.has_moved || distance(*progress.start, state.pose.position.xy()) > least_move;
      progress.speed_before = ground_speed(state);
      progress.front = now.lanes_or(own_lanes_).locate(*map_, frame, vehicle, ReferencePoint::front);
      if (progress.has_moved && progress.front && ground_speed(state) < options_.rest_speed)
        record_rest(frame, vehicle, progress);
    }
  }

  Verdict conclude(const FrameContext& end) override {
    const Frame& last = end.frame;
    if (selection_.empty()) return selection_.never_appeared(last);
    if (obstacle_ && obstacle_->empty()) return obstacle_->never_appeared(last);
    // With `all`, a vehicle that never met the line or the obstacle is ignored, unless no vehicle met it.
    const auto rank = [](const Verdict& verdict) {
      return std::tuple(verdict.untested, verdict.passed, verdict.margin.value_or(0));
    };
    std::optional<Verdict> worst;
    for (const ActorId vehicle : selection_.ids()) {
      Verdict verdict = verdict_on(last, vehicle);
      if (!worst || rank(verdict) < rank(*worst)) worst = std::move(verdict);
    }
    return *worst;
  }

 private:
  double range() const { return options_.max_gap + extra_range; }
  double margin_of(double gap) const { return std::min(gap - options_.min_gap, options_.max_gap - gap); }

  std::string wanted() const {
    return fmt::format("expected it to stop {} to {} short", metres(options_.min_gap),
                       metres(options_.max_gap));
  }

  void check_lines(const Frame& frame, ActorId vehicle, StopProgress& progress) {
    for (const NearbyLine& nearby : lines_->detect(frame, vehicle, 0)) {
      if (!nearby.passed || progress.overrun) continue;
      if (kind_ == SignalKind::light && !lines_->stayed_red(frame, nearby.line->signal)) continue;
      const double speed = ground_speed(frame.state(vehicle));
      progress.overrun = failed(moment_of(frame, vehicle),
                                fmt::format("{} passed {} at {}; {}", subject_name(frame, vehicle),
                                            describe(*map_, *nearby.line), kmh(speed), wanted()),
                                -speed);
    }
  }

  void check_obstacle(const Frame& frame, ActorId vehicle, StopProgress& progress) const {
    if (obstacle_->empty() || progress.overrun) return;
    const ActorId other = obstacle_->ids().front();
    const bool collided = std::ranges::any_of(frame.events, [&](const Event& event) {
      const auto partner = collision_partner(event, vehicle);
      return partner && *partner == other;
    });
    if (!collided && !(frame.state(other).present && touch(frame.body(vehicle), frame.body(other)))) return;
    progress.overrun = failed(moment_of(frame, vehicle),
                              fmt::format("{} ran into {} at {}; {}", subject_name(frame, vehicle),
                                          kind_and_name(frame, other), kmh(progress.speed_before), wanted()),
                              -progress.speed_before);
  }

  void record_rest(const Frame& frame, ActorId vehicle, StopProgress& progress) {
    if (obstacle_ && progress.overrun) return;  // Stopping by crashing does not count.
    std::optional<StopProgress::Rest> rest = target_ahead(frame, vehicle, *progress.front);
    if (!rest || (progress.best && margin_of(rest->gap) <= margin_of(progress.best->gap))) return;
    rest->moment = moment_of(frame, vehicle);
    progress.best = std::move(rest);
  }

  std::optional<StopProgress::Rest> target_ahead(const Frame& frame, ActorId vehicle,
                                                 const LanePosition& front) {
    const auto lanes = lanes_ahead_.explore(*map_, front, frame.state(vehicle).forward, range());
    return lines_ ? line_ahead(frame, lanes) : body_ahead(frame, vehicle, lanes);
  }

  std::optional<StopProgress::Rest> line_ahead(const Frame& frame,
                                               std::span<const LanesAhead::Stretch> lanes) const {
    std::optional<StopProgress::Rest> nearest;
    for (const LanesAhead::Stretch stretch : lanes) {
      for (const SignalLine& line : map_->signal_lines(stretch.lane)) {
        if (map_->signal(line.signal).kind != kind_) continue;
        if (kind_ == SignalKind::light && light_state(frame, line.signal) != LightState::red) continue;
        const double gap = stretch.entry + distance_along(*map_, line.at);
        if (gap >= 0 && gap < (nearest ? nearest->gap : range())) nearest = {.gap = gap, .line = &line};
      }
    }
    return nearest;
  }

  std::optional<StopProgress::Rest> body_ahead(const Frame& frame, ActorId vehicle,
                                               std::span<const LanesAhead::Stretch> lanes) const {
    if (obstacle_->empty() || !frame.state(obstacle_->ids().front()).present) return std::nullopt;
    const Box body = frame.body(obstacle_->ids().front());
    const double gap = clearance(frame.body(vehicle), body);
    const auto contains_body = [&](LanesAhead::Stretch stretch) {
      return stands_on(*map_, stretch, body, range());
    };
    if (gap > range() || std::ranges::none_of(lanes, contains_body)) return std::nullopt;
    return StopProgress::Rest{.gap = gap};
  }

  Verdict verdict_on(const Frame& last, ActorId vehicle) {
    const StopProgress& progress = progress_[vehicle];
    const std::string who = subject_name(last, vehicle);
    const std::string target = obstacle_                    ? kind_and_name(last, obstacle_->ids().front())
                               : kind_ == SignalKind::light ? "a red light"
                                                            : "a stop sign";
    if (progress.best) {
      const auto& [gap, line, moment] = *progress.best;
      const std::string seen = fmt::format("{} stopped {} short of {}", who, metres(gap),
                                           line != nullptr ? describe(*map_, *line) : target);
      if (margin_of(gap) >= 0)
        return passed(fmt::format("{} at {}", seen, seconds(moment.time)), margin_of(gap));
      if (!progress.overrun || lines_)
        return failed(moment, fmt::format("{}; {}", seen, wanted()), margin_of(gap));
    }
    if (progress.overrun) return *progress.overrun;
    const std::string seen = progress.has_moved ? "never came to rest before " + target : "never moved";
    Verdict verdict = failed(moment_of(last, vehicle), fmt::format("{} {}; {}", who, seen, wanted()));
    const bool target_is_ahead = progress.front && target_ahead(last, vehicle, *progress.front);
    verdict.untested = selection_.is_all() || (lines_ && !target_is_ahead);
    return verdict;
  }

  Stops options_;
  const Map* map_;
  std::optional<SignalKind> kind_;
  ActorSelection selection_;
  std::optional<LineDetector> lines_;  ///< Exactly one of `lines_` and `obstacle_` is set.
  std::optional<ActorSelection> obstacle_;
  PerActor<StopProgress> progress_;
  LaneTracker own_lanes_;
  LanesAhead lanes_ahead_;
};

}  // namespace

std::unique_ptr<Expectation> expect(const Stops& options, const OracleContext& context) {
  if (options.min_gap > options.max_gap) throw InputError("the least gap is larger than the greatest");
  if (options.before == "all" || options.before == options.actor)
    throw InputError("`before` must be red_light, stop_sign or one other actor");
  std::optional<SignalKind> kind;
  if (options.before == "red_light") kind = SignalKind::light;
  if (options.before == "stop_sign") kind = SignalKind::stop;
  require_map(context);
  require(context, &TraceChannels::bodies, "stops");
  if (kind == SignalKind::light) require(context, &TraceChannels::lights, "stops before red_light");
  return std::make_unique<StopOracle>(options, context.town, kind);
}

}  // namespace roadtest
