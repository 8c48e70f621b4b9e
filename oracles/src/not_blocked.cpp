#include <fmt/format.h>

#include "actor_selection.hpp"
#include "margin_tracker.hpp"
#include "motion.hpp"
#include "roadtest/oracles/progress.hpp"
#include "wording.hpp"

namespace roadtest {
namespace {

class BlockageOracle final : public CopyableExpectation<BlockageOracle> {
 public:
  explicit BlockageOracle(const NotBlocked& options)
      : options_(options), selection_(options.actor, {ActorKind::vehicle}) {}

  void observe(const FrameContext& now) override {
    const Frame& frame = now.frame;
    for (const ActorId vehicle : selection_.update(frame)) {
      const ActorState& state = frame.state(vehicle);
      std::optional<double>& since = standing_since_[vehicle];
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
    margins_.record_margin(options_.duration);
    return margins_.verdict(fmt::format("{} stood for at most {} on end", selection_.description(last),
                                        seconds(options_.duration - margins_.least_margin())));
  }

 private:
  NotBlocked options_;
  ActorSelection selection_;
  PerActor<std::optional<double>> standing_since_;
  MarginTracker margins_;
};

}  // namespace

std::unique_ptr<Expectation> expect(const NotBlocked& options, const OracleContext& /*context*/) {
  return std::make_unique<BlockageOracle>(options);
}

}  // namespace roadtest
