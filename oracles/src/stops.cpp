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
#include "violations.hpp"
#include "wording.hpp"

namespace roadtest {
namespace {

/// A vehicle counts as having moved once it is this many metres from its start, which is more than noise.
constexpr double least_move = 0.5;
/// A stop up to this many metres beyond `max_gap` is still reported as a stop for the line or obstacle.
constexpr double extra_range = 50;
/// The spacing, in metres, of the points at which a lane is tested for an obstacle.
constexpr double probe_spacing = 0.5;
/// A halt is for every stop line up to this many metres beyond the nearest, since signs may be doubled.
constexpr double same_line = 4;
/// A vehicle at rest has come nearer by itself once it has moved this many metres.
constexpr double least_creep = 0.05;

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

    double distance_to(const ActorState& state) const {
      return distance(moment.position->xy(), state.pose.position.xy());
    }
  };

  std::optional<Vec2> start;
  bool has_moved = false;
  double speed_before = 0;
  std::optional<LanePosition> front;
  std::optional<Rest> best;
  std::optional<Rest> too_near;  ///< The first rest at less than `min_gap`.
  std::optional<Rest> halt;      ///< The best rest for the stop sign that the vehicle is now at.
  std::optional<Verdict> crash;  ///< Set once the vehicle has hit the obstacle.
};

class StopOracle final : public CopyableExpectation<StopOracle> {
 public:
  StopOracle(const Stops& options, const TownView& town, std::optional<SignalKind> kind)
      : options_(options),
        map_(&town.map()),
        kind_(kind),
        selection_(options.actor, {ActorKind::vehicle}),
        overruns_(town.map()) {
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
    overruns_.observe(frame);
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
      if (progress.front && ground_speed(state) < options_.rest_speed) record_rest(frame, vehicle, progress);
    }
  }

  Verdict conclude(const FrameContext& end) override {
    const Frame& last = end.frame;
    if (selection_.empty()) return selection_.never_appeared(last);
    if (obstacle_ && obstacle_->empty()) return obstacle_->never_appeared(last);
    overruns_.conclude(last);
    if (!overruns_.confirmed().empty()) return overruns_.confirmed().front().verdict;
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
    const ActorState& state = frame.state(vehicle);
    const std::optional<StopProgress::Rest>& halt = progress.halt;
    std::vector<const SignalLine*> overrun;
    for (const NearbyLine& nearby : lines_->detect(frame, vehicle, 0)) {
      const bool forbidden = kind_ == SignalKind::light ? lines_->stayed_red(frame, nearby.line->signal)
                                                        : !halt || margin_of(halt->gap) < 0;
      if (nearby.passed && forbidden) overrun.push_back(nearby.line);
    }
    if (!overrun.empty() && halt) {
      overruns_.report(vehicle, overrun, verdict_on(frame, vehicle, *halt));
    } else if (!overrun.empty()) {
      const double speed = ground_speed(state);
      overruns_.report(vehicle, overrun,
                       failed(moment_of(frame, vehicle),
                              fmt::format("{} passed {} at {}; {}", subject_name(frame, vehicle),
                                          describe(*map_, *overrun.front()), kmh(speed), wanted()),
                              -speed));
    }
    if (halt && halt->distance_to(state) > halt->gap + same_line) progress.halt.reset();
  }

  void check_obstacle(const Frame& frame, ActorId vehicle, StopProgress& progress) const {
    if (obstacle_->empty() || progress.crash) return;
    // A vehicle that has stopped, and still stands, is not at fault for what runs into it.
    if (progress.best && progress.speed_before < options_.rest_speed &&
        progress.best->distance_to(frame.state(vehicle)) < least_move)
      return;
    const ActorId other = obstacle_->ids().front();
    const bool collided = std::ranges::any_of(frame.events, [&](const Event& event) {
      const auto partner = collision_partner(event, vehicle);
      return partner && *partner == other;
    });
    if (!collided && !(frame.state(other).present && touch(frame.body(vehicle), frame.body(other)))) return;
    progress.crash = failed(moment_of(frame, vehicle),
                            fmt::format("{} ran into {} at {}; {}", subject_name(frame, vehicle),
                                        kind_and_name(frame, other), kmh(progress.speed_before), wanted()),
                            -progress.speed_before);
  }

  void record_rest(const Frame& frame, ActorId vehicle, StopProgress& progress) {
    if (progress.crash) return;  // Stopping by crashing does not count.
    std::optional<StopProgress::Rest> rest = target_ahead(frame, vehicle, *progress.front);
    if (!rest) return;
    const auto improves_on = [&](const std::optional<StopProgress::Rest>& other) {
      return !other || margin_of(rest->gap) > margin_of(other->gap);
    };
    const auto store_in = [&](std::optional<StopProgress::Rest>& slot) {
      slot = {.gap = rest->gap, .line = rest->line, .moment = moment_of(frame, vehicle)};
    };
    // Standing at the start is not the wanted stop, but it serves for a stop sign that is near enough.
    const bool is_halt = kind_ == SignalKind::stop && (progress.has_moved || margin_of(rest->gap) >= 0);
    if (is_halt && (improves_on(progress.halt) || progress.halt->line != rest->line)) store_in(progress.halt);
    if (!progress.has_moved) return;

    // An obstacle that approaches a standing vehicle does not spoil the stop.
    const bool came_by_itself =
        !progress.best || progress.best->distance_to(frame.state(vehicle)) > least_creep;
    if (rest->gap < options_.min_gap && came_by_itself && !progress.too_near) store_in(progress.too_near);
    if (improves_on(progress.best)) store_in(progress.best);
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

  std::string target_name(const Frame& frame) const {
    if (obstacle_) return kind_and_name(frame, obstacle_->ids().front());
    return kind_ == SignalKind::light ? "a red light" : "a stop sign";
  }

  Verdict verdict_on(const Frame& frame, ActorId vehicle, const StopProgress::Rest& rest) const {
    const std::string seen =
        fmt::format("{} stopped {} short of {}", subject_name(frame, vehicle), metres(rest.gap),
                    rest.line != nullptr ? describe(*map_, *rest.line) : target_name(frame));
    const double margin = margin_of(rest.gap);
    if (margin >= 0) return passed(fmt::format("{} at {}", seen, seconds(rest.moment.time)), margin);
    return failed(rest.moment, fmt::format("{}; {}", seen, wanted()), margin);
  }

  Verdict verdict_on(const Frame& last, ActorId vehicle) {
    const StopProgress& progress = progress_[vehicle];
    if (progress.crash) return *progress.crash;
    if (progress.too_near) return verdict_on(last, vehicle, *progress.too_near);
    if (progress.best) return verdict_on(last, vehicle, *progress.best);
    const std::string who = subject_name(last, vehicle);
    const std::string seen =
        progress.has_moved ? "never came to rest before " + target_name(last) : "never moved";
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
  ViolationLog overruns_;  ///< The lines that vehicles crossed on red, or without the wanted stop.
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
