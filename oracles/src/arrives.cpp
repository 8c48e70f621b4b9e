#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "actor_selection.hpp"
#include "motion.hpp"
#include "roadtest/geometry/units.hpp"
#include "roadtest/oracles/progress.hpp"
#include "verdicts.hpp"
#include "wording.hpp"

namespace roadtest {
namespace {

/// An actor's progress toward its latest goal.
struct GoalProgress {
  std::optional<Vec2> goal;
  std::optional<double> goal_z;
  std::optional<Vec2> last{};       ///< The actor's position in the previous Frame.
  double nearest = infinity;        ///< The least distance to the goal, before the deadline and on its level.
  std::optional<double> arrival{};  ///< The time of arrival, even if late.
  std::optional<Moment> deadline{};
};

/// The fraction of `path` at which it first comes within `radius` of `goal`. The path must come that near.
double entry_fraction(const Segment& path, Vec2 goal, double radius) {
  const double span = distance(path.from, path.to);
  if (span == 0) return 0;
  const Vec2 along = (path.to - path.from) / span;
  const double aside = cross(along, goal - path.from);
  const double half_chord = std::sqrt(std::max(0.0, radius * radius - aside * aside));
  return std::clamp((dot(along, goal - path.from) - half_chord) / span, 0.0, 1.0);
}

class ArrivalOracle final : public CopyableExpectation<ArrivalOracle> {
 public:
  explicit ArrivalOracle(const Arrives& options)
      : options_(options), selection_(options.actor, {ActorKind::vehicle, ActorKind::walker}) {}

  void observe(const FrameContext& now) override {
    const Frame& frame = now.frame;
    const double before = std::exchange(time_, frame.time);
    if (!start_) start_ = frame.time;
    for (const Event& event : frame.events) {
      const auto* set = std::get_if<GoalSet>(&event.what);
      if (set != nullptr && event.actor && !options_.to)
        progress_[*event.actor] = {.goal = set->goal.xy(), .goal_z = set->goal.z};
    }
    for (const ActorId actor : selection_.update(frame)) {
      GoalProgress& progress = progress_[actor];
      if (options_.to && !progress.goal) progress = {.goal = options_.to, .goal_z = options_.to_z};
      if (progress.goal) advance(progress, frame, actor, before);
    }
  }

  Verdict conclude(const FrameContext& end) override {
    const Frame& last = end.frame;
    if (selection_.empty()) return selection_.never_appeared(last);
    std::optional<Verdict> worst;
    const auto rank = [](const Verdict& verdict) { return std::pair(verdict.passed, verdict.margin); };
    for (const ActorId actor : selection_.ids()) {
      if (!progress_[actor].goal) continue;
      Verdict verdict = verdict_on(last, actor);
      if (!worst || rank(verdict) < rank(*worst)) worst = std::move(verdict);
    }
    if (worst) return *worst;
    return untested(
        last, fmt::format("{} had no goal to arrive at: give an agent a `to`", selection_.description(last)));
  }

 private:
  double deadline() const { return *start_ + options_.within.value_or(infinity); }

  void advance(GoalProgress& progress, const Frame& frame, ActorId actor, double before) const {
    const ActorState& state = frame.state(actor);
    const Vec3 position = state.pose.position;
    if (!progress.deadline && frame.time >= deadline() - time_epsilon)
      progress.deadline = moment_of(frame, actor);
    if (!state.present) return progress.last.reset();
    const std::optional<Vec2> last = std::exchange(progress.last, position.xy());
    if (progress.goal_z && std::abs(position.z - *progress.goal_z) > level_tolerance) return;

    if (!last || teleported(*last, position.xy(), frame.time - before)) before = frame.time;
    const Segment path{before < frame.time ? *last : position.xy(), position.xy()};
    if (!progress.arrival && distance(path, *progress.goal) <= options_.radius)
      progress.arrival =
          before + (frame.time - before) * entry_fraction(path, *progress.goal, options_.radius);
    if (before > deadline() + time_epsilon) return;
    const double in_time =
        frame.time > deadline() && before < frame.time ? (deadline() - before) / (frame.time - before) : 1;
    progress.nearest = std::min(
        progress.nearest, distance(Segment{path.from, lerp(path.from, path.to, in_time)}, *progress.goal));
  }

  Verdict verdict_on(const Frame& last, ActorId actor) {
    const GoalProgress& progress = progress_[actor];
    const std::string who = subject_name(last, actor);
    const std::string goal = coordinates(*progress.goal);
    const double margin = options_.radius - progress.nearest;
    if (progress.arrival && *progress.arrival <= deadline() + time_epsilon) {
      return passed(fmt::format("{} arrived at {} after {}", who, goal, seconds(*progress.arrival - *start_)),
                    options_.within ? deadline() - *progress.arrival : margin);
    }
    const Moment moment = progress.deadline.value_or(moment_of(last, actor));
    if (progress.arrival) {
      return failed(moment,
                    fmt::format("{} arrived at {} after {}; expected within {}", who, goal,
                                seconds(*progress.arrival - *start_), seconds(*options_.within)),
                    margin);
    }
    const std::string seen = progress.nearest < infinity
                                 ? fmt::format("came no nearer than {} to", metres(progress.nearest))
                                 : "was never on the level of";
    return failed(moment,
                  fmt::format("{} {} its goal at {} in {}; expected {} or less", who, seen, goal,
                              seconds(moment.time - *start_), metres(options_.radius)),
                  margin);
  }

  Arrives options_;
  ActorSelection selection_;
  PerActor<GoalProgress> progress_;
  std::optional<double> start_;
  double time_ = 0;
};

}  // namespace

std::unique_ptr<Expectation> expect(const Arrives& options, const OracleContext& context) {
  if (!options.to) require(context, &TraceChannels::plans, "arrives without a `to`");
  return std::make_unique<ArrivalOracle>(options);
}

}  // namespace roadtest
