#include <fmt/format.h>

#include "actor_selection.hpp"
#include "margin_tracker.hpp"
#include "movement.hpp"
#include "roadtest/oracles/progress.hpp"
#include "standstill.hpp"
#include "wording.hpp"

namespace roadtest {
namespace {

class BlockageOracle final : public CopyableExpectation<BlockageOracle> {
 public:
  explicit BlockageOracle(const NotBlocked& options)
      : options_(options), selection_(options.actor, {ActorKind::vehicle}), timer_(options.speed) {}

  void observe(const FrameContext& now) override {
    const Frame& frame = now.frame;
    timer_.begin(frame);
    for (const ActorId vehicle : selection_.update(frame)) {
      movement_.observe(frame, vehicle);
      VehicleState& tracked = vehicles_[vehicle];
      if (!tracked.first_seen) tracked.first_seen = frame.time;
      tracked.stood = timer_.read(frame, vehicle);
      if (!tracked.stood) continue;
      const double margin = options_.duration - *tracked.stood;
      margins_.record_margin(margin);
      if (margin > time_epsilon || margins_.has_failed()) continue;
      margins_.fail(moment_of(frame, vehicle),
                    fmt::format("{} was under {} from {} on; expected it to move within {}",
                                subject_name(frame, vehicle), kmh(options_.speed),
                                seconds(frame.time - *tracked.stood), seconds(options_.duration)));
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
                      subject_name(last, vehicle), seconds(last.time - *vehicles_[vehicle].stood),
                      seconds(options_.duration)));
    }
    margins_.record_margin(options_.duration);
    return movement_.qualified(
        margins_.verdict(fmt::format("{} stood for at most {} on end", selection_.description(last),
                                     seconds(options_.duration - margins_.least_margin()))));
  }

 private:
  struct VehicleState {
    std::optional<double> first_seen;
    std::optional<double> stood;  ///< The length of the present standstill, in seconds.
  };

  /// True if the vehicle was not in the run for long enough to fail, and ends it in a standstill.
  bool is_undecided(const Frame& last, ActorId vehicle) {
    const auto& [first_seen, stood] = vehicles_[vehicle];
    return stood && last.time - *first_seen < options_.duration - time_epsilon;
  }

  NotBlocked options_;
  ActorSelection selection_;
  PerActor<VehicleState> vehicles_;
  StandstillTimer timer_;
  MarginTracker margins_;
  MovementDetector movement_;
};

}  // namespace

std::unique_ptr<Expectation> expect(const NotBlocked& options, const OracleContext& /*context*/) {
  return std::make_unique<BlockageOracle>(options);
}

}  // namespace roadtest
