#include <algorithm>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "line_watch.hpp"
#include "roadtest/base/diagnostic.hpp"
#include "roadtest/geometry/units.hpp"
#include "roadtest/oracles/progress.hpp"
#include "subjects.hpp"
#include "verdicts.hpp"
#include "wording.hpp"

namespace roadtest {
namespace {

/// A vehicle has moved once it is this far from where it started: noise and rolling on its springs are less.
constexpr double least_move = 0.5;
/// A rest this far beyond the largest gap is still taken to be for that line or body, and reported.
constexpr double extra_sight = 50;
/// A way is probed for a body at points this far apart.
constexpr double probe_spacing = 0.5;

/// The lanes that lie ahead of a vehicle's front.
class WayAhead {
 public:
  struct Stretch {
    LaneId lane{};
    double entry = 0;  ///< Metres from the front to the lane's entry; negative for the lane that it is on.
  };

  /// Empty for a vehicle that faces against its lane. It lasts until the next call.
  std::span<const Stretch> explore(const Map& map, const LanePosition& front, Vec2 heading, double sight) {
    stretches_.clear();
    if (dot(front.forward, heading) > 0) stretches_.push_back({front.waypoint.lane, -front.distance});
    for (std::size_t i = 0; i < stretches_.size(); ++i) {
      const auto [lane, entry] = stretches_[i];
      const double exit = entry + map.centre_line(lane).back().distance;
      if (exit > sight) continue;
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

/// Metres along a lane's centre from its entry.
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

/// Whether a body reaches into a stretch of lane, between the front and `sight` ahead of it.
bool stands_on(const Map& map, WayAhead::Stretch stretch, const Box& body, double sight) {
  const std::span<const CentrePoint> centre = map.centre_line(stretch.lane);
  for (std::size_t i = 1; i < centre.size(); ++i) {
    const CentrePoint& from = centre[i - 1];
    const double span = centre[i].distance - from.distance;
    const double first = std::max(0.0, -stretch.entry - from.distance);
    const double last = std::min(span, sight - stretch.entry - from.distance);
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

/// What one vehicle has done so far.
struct Attempt {
  struct Rest {
    double gap = 0;
    const SignalLine* line = nullptr;  ///< Nothing for a body.
    Moment moment{};
  };

  std::optional<Vec2> start;
  bool has_moved = false;
  double speed_before = 0;
  std::optional<LanePosition> front;
  std::optional<Rest> best;
  std::optional<Verdict> overrun;  ///< It passed the line, or hit the body.
};

class StopJudge final : public CopyableExpectation<StopJudge> {
 public:
  StopJudge(const Stops& options, const Map& map, std::optional<SignalKind> kind)
      : options_(options), map_(&map), kind_(kind), subjects_(options.actor, {ActorKind::vehicle}) {
    if (kind) {
      lines_.emplace(map, *kind);
    } else {
      obstacle_.emplace(Subjects(options.before, {ActorKind::vehicle, ActorKind::walker, ActorKind::prop}));
    }
  }

  void observe(const FrameContext& now) override {
    const Frame& frame = now.frame;
    if (lines_) lines_->begin(frame);
    if (obstacle_) obstacle_->update(frame);
    for (const ActorId vehicle : subjects_.update(frame)) {
      Attempt& attempt = attempts_[vehicle];
      if (lines_) watch_lines(frame, vehicle, attempt);
      const ActorState& state = frame.state(vehicle);
      if (!state.present || (obstacle_ && obstacle_->includes(vehicle))) continue;
      if (obstacle_) watch_obstacle(frame, vehicle, attempt);

      if (!attempt.start) attempt.start = state.pose.position.xy();
      attempt.has_moved =
          attempt.has_moved || distance(*attempt.start, state.pose.position.xy()) > least_move;
      attempt.speed_before = ground_speed(state);
      attempt.front = now.lanes_or(own_lanes_).locate(*map_, frame, vehicle, ReferencePoint::front);
      if (attempt.has_moved && attempt.front && ground_speed(state) < options_.rest_speed)
        note_rest(frame, vehicle, attempt);
    }
  }

  Verdict conclude(const FrameContext& end) override {
    const Frame& last = end.frame;
    if (subjects_.empty()) return subjects_.never_appeared(last);
    if (obstacle_ && obstacle_->empty()) return obstacle_->never_appeared(last);
    // With `all`, a vehicle that never met the line or the body is not judged, unless none did.
    const auto rank = [](const Verdict& verdict) {
      return std::tuple(verdict.untested, verdict.passed, verdict.margin.value_or(0));
    };
    std::optional<Verdict> worst;
    for (const ActorId vehicle : subjects_.ids()) {
      Verdict verdict = verdict_on(last, vehicle);
      if (!worst || rank(verdict) < rank(*worst)) worst = std::move(verdict);
    }
    return *worst;
  }

 private:
  double sight() const { return options_.max_gap + extra_sight; }
  double margin_of(double gap) const { return std::min(gap - options_.min_gap, options_.max_gap - gap); }

  std::string wanted() const {
    return fmt::format("expected it to stop {} to {} short", metres(options_.min_gap),
                       metres(options_.max_gap));
  }

  void watch_lines(const Frame& frame, ActorId vehicle, Attempt& attempt) {
    for (const Encounter& encounter : lines_->look(frame, vehicle, 0)) {
      if (!encounter.passed || attempt.overrun) continue;
      if (kind_ == SignalKind::light && !lines_->stayed_red(frame, encounter.line->signal)) continue;
      const double speed = ground_speed(frame.state(vehicle));
      attempt.overrun = failed(moment_of(frame, vehicle),
                               fmt::format("{} passed {} at {}; {}", called(frame, vehicle),
                                           described(*map_, *encounter.line), kmh(speed), wanted()),
                               -speed);
    }
  }

  void watch_obstacle(const Frame& frame, ActorId vehicle, Attempt& attempt) const {
    if (obstacle_->empty() || attempt.overrun) return;
    const ActorId other = obstacle_->ids().front();
    const bool collided = std::ranges::any_of(frame.events, [&](const Event& event) {
      const auto partner = collision_partner(event, vehicle);
      return partner && *partner == other;
    });
    if (!collided && !(frame.state(other).present && touch(frame.body(vehicle), frame.body(other)))) return;
    attempt.overrun = failed(moment_of(frame, vehicle),
                             fmt::format("{} ran into {} at {}; {}", called(frame, vehicle),
                                         introduced(frame, other), kmh(attempt.speed_before), wanted()),
                             -attempt.speed_before);
  }

  void note_rest(const Frame& frame, ActorId vehicle, Attempt& attempt) {
    if (obstacle_ && attempt.overrun) return;  // A crash is no way to stop.
    std::optional<Attempt::Rest> rest = what_lies_ahead(frame, vehicle, *attempt.front);
    if (!rest || (attempt.best && margin_of(rest->gap) <= margin_of(attempt.best->gap))) return;
    rest->moment = moment_of(frame, vehicle);
    attempt.best = std::move(rest);
  }

  std::optional<Attempt::Rest> what_lies_ahead(const Frame& frame, ActorId vehicle,
                                               const LanePosition& front) {
    const auto way = way_.explore(*map_, front, frame.state(vehicle).forward, sight());
    return lines_ ? line_ahead(frame, way) : body_ahead(frame, vehicle, way);
  }

  std::optional<Attempt::Rest> line_ahead(const Frame& frame, std::span<const WayAhead::Stretch> way) const {
    std::optional<Attempt::Rest> nearest;
    for (const WayAhead::Stretch stretch : way) {
      for (const SignalLine& line : map_->signal_lines(stretch.lane)) {
        if (map_->signal(line.signal).kind != kind_) continue;
        if (kind_ == SignalKind::light && shown(frame, line.signal) != LightState::red) continue;
        const double gap = stretch.entry + distance_along(*map_, line.at);
        if (gap >= 0 && gap < (nearest ? nearest->gap : sight())) nearest = {.gap = gap, .line = &line};
      }
    }
    return nearest;
  }

  std::optional<Attempt::Rest> body_ahead(const Frame& frame, ActorId vehicle,
                                          std::span<const WayAhead::Stretch> way) const {
    if (obstacle_->empty() || !frame.state(obstacle_->ids().front()).present) return std::nullopt;
    const Box body = frame.body(obstacle_->ids().front());
    const double gap = clearance(frame.body(vehicle), body);
    const auto holds_it = [&](WayAhead::Stretch stretch) { return stands_on(*map_, stretch, body, sight()); };
    if (gap > sight() || std::ranges::none_of(way, holds_it)) return std::nullopt;
    return Attempt::Rest{.gap = gap};
  }

  Verdict verdict_on(const Frame& last, ActorId vehicle) {
    const Attempt& attempt = attempts_[vehicle];
    const std::string who = called(last, vehicle);
    const std::string target = obstacle_                    ? introduced(last, obstacle_->ids().front())
                               : kind_ == SignalKind::light ? "a red light"
                                                            : "a stop sign";
    if (attempt.best) {
      const auto& [gap, line, moment] = *attempt.best;
      const std::string seen = fmt::format("{} stopped {} short of {}", who, metres(gap),
                                           line != nullptr ? described(*map_, *line) : target);
      if (margin_of(gap) >= 0)
        return passed(fmt::format("{} at {}", seen, seconds(moment.time)), margin_of(gap));
      if (!attempt.overrun || lines_)
        return failed(moment, fmt::format("{}; {}", seen, wanted()), margin_of(gap));
    }
    if (attempt.overrun) return *attempt.overrun;
    const std::string seen = attempt.has_moved ? "never came to rest before " + target : "never moved";
    Verdict verdict = failed(moment_of(last, vehicle), fmt::format("{} {}; {}", who, seen, wanted()));
    const bool still_faces_it = attempt.front && what_lies_ahead(last, vehicle, *attempt.front);
    verdict.untested = subjects_.is_all() || (lines_ && !still_faces_it);
    return verdict;
  }

  Stops options_;
  const Map* map_;
  std::optional<SignalKind> kind_;
  Subjects subjects_;
  std::optional<LineWatch> lines_;  ///< Either this or the next.
  std::optional<Subjects> obstacle_;
  PerActor<Attempt> attempts_;
  LaneTracker own_lanes_;
  WayAhead way_;
};

}  // namespace

std::unique_ptr<Expectation> expect(const Stops& options, const OracleContext& context) {
  if (options.min_gap > options.max_gap) throw InputError("the least gap is larger than the greatest");
  if (options.before == "all" || options.before == options.actor)
    throw InputError("`before` must be red_light, stop_sign or one other actor");
  std::optional<SignalKind> kind;
  if (options.before == "red_light") kind = SignalKind::light;
  if (options.before == "stop_sign") kind = SignalKind::stop;
  const Map& map = context.town.map();
  require(context, &TraceChannels::bodies, "stops");
  if (kind == SignalKind::light) require(context, &TraceChannels::lights, "stops before red_light");
  return std::make_unique<StopJudge>(options, map, kind);
}

}  // namespace roadtest
