#include <fmt/format.h>

#include "findings.hpp"
#include "motion.hpp"
#include "roadtest/oracles/progress.hpp"
#include "subjects.hpp"
#include "wording.hpp"

namespace roadtest {
namespace {

class BlockageJudge final : public CopyableExpectation<BlockageJudge> {
 public:
  explicit BlockageJudge(const NotBlocked& options)
      : options_(options), subjects_(options.actor, {ActorKind::vehicle}) {}

  void observe(const FrameContext& now) override {
    const Frame& frame = now.frame;
    for (const ActorId vehicle : subjects_.update(frame)) {
      const ActorState& state = frame.state(vehicle);
      std::optional<double>& since = standing_since_[vehicle];
      if (!state.present || ground_speed(state) >= options_.speed) {
        since.reset();
        continue;
      }
      if (!since) since = frame.time;
      const double margin = options_.duration - (frame.time - *since);
      findings_.note(margin);
      if (margin > time_slack || findings_.has_failed()) continue;
      findings_.fail(
          moment_of(frame, vehicle),
          fmt::format("{} was under {} from {} on; expected it to move within {}", called(frame, vehicle),
                      kmh(options_.speed), seconds(*since), seconds(options_.duration)));
    }
  }

  Verdict conclude(const FrameContext& end) override {
    const Frame& last = end.frame;
    if (subjects_.empty()) return subjects_.never_appeared(last);
    findings_.note(options_.duration);
    return findings_.verdict(fmt::format("{} stood for at most {} on end", subjects_.who(last),
                                         seconds(options_.duration - findings_.margin())));
  }

 private:
  NotBlocked options_;
  Subjects subjects_;
  PerActor<std::optional<double>> standing_since_;
  Findings findings_;
};

}  // namespace

std::unique_ptr<Expectation> expect(const NotBlocked& options, const OracleContext& /*context*/) {
  return std::make_unique<BlockageJudge>(options);
}

}  // namespace roadtest
