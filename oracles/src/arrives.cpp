#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "motion.hpp"
#include "roadtest/geometry/units.hpp"
#include "roadtest/oracles/progress.hpp"
#include "subjects.hpp"
#include "verdicts.hpp"
#include "wording.hpp"

namespace roadtest {
namespace {

/// An actor's way to its latest goal.
struct Journey {
  std::optional<Vec2> goal;
  std::optional<double> goal_z;
  std::optional<Vec2> last{};       ///< Where it was in the Frame before.
  double nearest = infinity;        ///< In time, and on the goal's level.
  std::optional<double> arrival{};  ///< In time or not.
  std::optional<Moment> deadline{};
};

/// How far along the path, from 0 to 1, it first comes within `radius` of the goal, given that it does.
double entry_share(const Segment& path, Vec2 goal, double radius) {
  const double span = distance(path.from, path.to);
  if (span == 0) return 0;
  const Vec2 along = (path.to - path.from) / span;
  const double aside = cross(along, goal - path.from);
  const double half_chord = std::sqrt(std::max(0.0, radius * radius - aside * aside));
  return std::clamp((dot(along, goal - path.from) - half_chord) / span, 0.0, 1.0);
}

class ArrivalJudge final : public CopyableExpectation<ArrivalJudge> {
 public:
  explicit ArrivalJudge(const Arrives& options)
      : options_(options), subjects_(options.actor, {ActorKind::vehicle, ActorKind::walker}) {}

  void observe(const FrameContext& now) override {
    const Frame& frame = now.frame;
    const double before = std::exchange(time_, frame.time);
    if (!start_) start_ = frame.time;
    for (const Event& event : frame.events) {
      const auto* set = std::get_if<GoalSet>(&event.what);
      if (set != nullptr && event.actor && !options_.to)
        journeys_[*event.actor] = {.goal = set->goal.xy(), .goal_z = set->goal.z};
    }
    for (const ActorId actor : subjects_.update(frame)) {
      Journey& journey = journeys_[actor];
      if (options_.to && !journey.goal) journey = {.goal = options_.to, .goal_z = options_.to_z};
      if (journey.goal) advance(journey, frame, actor, before);
    }
  }

  Verdict conclude(const FrameContext& end) override {
    const Frame& last = end.frame;
    if (subjects_.empty()) return subjects_.never_appeared(last);
    std::optional<Verdict> worst;
    const auto rank = [](const Verdict& verdict) { return std::pair(verdict.passed, verdict.margin); };
    for (const ActorId actor : subjects_.ids()) {
      if (!journeys_[actor].goal) continue;
      Verdict verdict = verdict_on(last, actor);
      if (!worst || rank(verdict) < rank(*worst)) worst = std::move(verdict);
    }
    if (worst) return *worst;
    return untested(last,
                    fmt::format("{} had no goal to arrive at: give an agent a `to`", subjects_.who(last)));
  }

 private:
  double deadline() const { return *start_ + options_.within.value_or(infinity); }

  void advance(Journey& journey, const Frame& frame, ActorId actor, double before) const {
    const ActorState& state = frame.state(actor);
    const Vec3 position = state.pose.position;
    if (!journey.deadline && frame.time >= deadline() - time_slack)
      journey.deadline = moment_of(frame, actor);
    if (!state.present) return journey.last.reset();
    const std::optional<Vec2> last = std::exchange(journey.last, position.xy());
    if (journey.goal_z && std::abs(position.z - *journey.goal_z) > level_tolerance) return;

    if (!last || jumped(*last, position.xy(), frame.time - before)) before = frame.time;
    const Segment path{before < frame.time ? *last : position.xy(), position.xy()};
    if (!journey.arrival && distance(path, *journey.goal) <= options_.radius)
      journey.arrival = before + (frame.time - before) * entry_share(path, *journey.goal, options_.radius);
    if (before > deadline() + time_slack) return;
    const double in_time =
        frame.time > deadline() && before < frame.time ? (deadline() - before) / (frame.time - before) : 1;
    journey.nearest = std::min(
        journey.nearest, distance(Segment{path.from, lerp(path.from, path.to, in_time)}, *journey.goal));
  }

  Verdict verdict_on(const Frame& last, ActorId actor) {
    const Journey& journey = journeys_[actor];
    const std::string who = called(last, actor);
    const std::string goal = coordinates(*journey.goal);
    const double margin = options_.radius - journey.nearest;
    if (journey.arrival && *journey.arrival <= deadline() + time_slack) {
      return passed(fmt::format("{} arrived at {} after {}", who, goal, seconds(*journey.arrival - *start_)),
                    options_.within ? deadline() - *journey.arrival : margin);
    }
    const Moment moment = journey.deadline.value_or(moment_of(last, actor));
    if (journey.arrival) {
      return failed(moment,
                    fmt::format("{} arrived at {} after {}; expected within {}", who, goal,
                                seconds(*journey.arrival - *start_), seconds(*options_.within)),
                    margin);
    }
    const std::string seen = journey.nearest < infinity
                                 ? fmt::format("came no nearer than {} to", metres(journey.nearest))
                                 : "was never on the level of";
    return failed(moment,
                  fmt::format("{} {} its goal at {} in {}; expected {} or less", who, seen, goal,
                              seconds(moment.time - *start_), metres(options_.radius)),
                  margin);
  }

  Arrives options_;
  Subjects subjects_;
  PerActor<Journey> journeys_;
  std::optional<double> start_;
  double time_ = 0;
};

}  // namespace

std::unique_ptr<Expectation> expect(const Arrives& options, const OracleContext& context) {
  if (!options.to) require(context, &TraceChannels::plans, "arrives without a `to`");
  return std::make_unique<ArrivalJudge>(options);
}

}  // namespace roadtest
