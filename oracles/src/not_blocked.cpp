#include <fmt/format.h>

#include "actor_selection.hpp"
#include "margin_tracker.hpp"
#include "motion.hpp"
#include "roadtest/oracles/progress.hpp"
#include "wording.hpp"

namespace roadtest {
namespace {

/// A vehicle that comes to rest within this many metres of its goal has finished. CARLA's agents stop that
/// far short.
constexpr double finish_radius = 5;

class BlockageOracle final : public CopyableExpectation<BlockageOracle> {
 public:
  explicit BlockageOracle(const NotBlocked& options)
      : options_(options), selection_(options.actor, {ActorKind::vehicle}) {}

  void observe(const FrameContext& now) override {
    const Frame& frame = now.frame;
    for (const Event& event : frame.events) {
      const auto* set = std::get_if<GoalSet>(&event.what);
      if (set != nullptr && event.actor) vehicles_[*event.actor].goal = set->goal.xy();
    }
    for (const ActorId vehicle : selection_.update(frame)) {
      const ActorState& state = frame.state(vehicle);
      VehicleState& tracked = vehicles_[vehicle];
      if (!tracked.first_seen) tracked.first_seen = frame.time;
      std::optional<double>& since = tracked.standing_since;
      if (!state.present || ground_speed(state) >= options_.speed) {
        since.reset();
        continue;
      }
      if (!since) since = frame.time;
      const double margin = options_.duration - (frame.time - *since);
      margins_.record_margin(margin);
      if (margin > time_epsilon || margins_.has_failed()) continue;
      margins_.fail(moment_of(frame, vehicle),
                    fmt::format("{} was under {} from {} on; expected it to move within {}",
                                subject_name(frame, vehicle), kmh(options_.speed), seconds(*since),
                                seconds(options_.duration)));
    }
  }

  Verdict conclude(const FrameContext& end) override {
    const Frame& last = end.frame;
    if (selection_.empty()) return selection_.never_appeared(last);
    for (const ActorId vehicle : selection_.ids()) {
      if (margins_.has_failed() || !is_undecided(last, vehicle)) continue;
      return untested(
          last,
          fmt::format("{} stood from {} to the end of the run, which was too short to tell whether it "
                      "would move within {}: lengthen the run, or give not_blocked a shorter `duration`",
                      subject_name(last, vehicle), seconds(*vehicles_[vehicle].standing_since),
                      seconds(options_.duration)));
    }
    margins_.record_margin(options_.duration);
    return margins_.verdict(fmt::format("{} stood for at most {} on end", selection_.description(last),
                                        seconds(options_.duration - margins_.least_margin())));
  }

 private:
  struct VehicleState {
    std::optional<double> first_seen;
    std::optional<double> standing_since;
    std::optional<Vec2> goal;
  };

  /// True if the vehicle was not in the run for long enough to fail, and ends it standing, other than after a
  /// drive to its goal.
  bool is_undecided(const Frame& last, ActorId vehicle) {
    const auto& [first_seen, standing_since, goal] = vehicles_[vehicle];
    if (!standing_since || last.time - *first_seen >= options_.duration - time_epsilon) return false;
    const bool has_moved = *standing_since > *first_seen;
    return !has_moved || !goal || distance(last.state(vehicle).pose.position.xy(), *goal) > finish_radius;
  }

  NotBlocked options_;
  ActorSelection selection_;
  PerActor<VehicleState> vehicles_;
  MarginTracker margins_;
};

}  // namespace

std::unique_ptr<Expectation> expect(const NotBlocked& options, const OracleContext& /*context*/) {
  return std::make_unique<BlockageOracle>(options);
}

}  // namespace roadtest
