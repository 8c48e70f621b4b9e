#include <algorithm>

#include <fmt/format.h>

#include "actor_selection.hpp"
#include "margin_tracker.hpp"
#include "roadtest/model/footprint.hpp"
#include "roadtest/oracles/lane_keeping.hpp"
#include "wording.hpp"

namespace roadtest {
namespace {

class GroundOracle final : public CopyableExpectation<GroundOracle> {
 public:
  GroundOracle(const Map& map, WrongGround ground, const std::string& actor, double max_share)
      : map_(&map), ground_(ground), selection_(actor, {ActorKind::vehicle}), max_share_(max_share) {}

  void observe(const FrameContext& now) override {
    const Frame& frame = now.frame;
    for (const ActorId vehicle : selection_.update(frame)) {
      if (!frame.state(vehicle).present) continue;
      const std::optional<double> share =
          signed_footprint_share(ground_, *map_, frame, vehicle, now.lanes_or(own_lanes_));
      if (!share) continue;
      margins_.record_margin(max_share_ - *share);
      if (*share <= max_share_ || margins_.has_failed()) continue;
      margins_.fail(moment_of(frame, vehicle),
                    fmt::format("{} had {} of its footprint {}; expected at most {}",
                                subject_name(frame, vehicle), percent(*share), where(), percent(max_share_)));
    }
  }

  Verdict conclude(const FrameContext& end) override {
    const Frame& last = end.frame;
    if (selection_.empty()) return selection_.never_appeared(last);
    const double worst = std::max(0.0, max_share_ - margins_.least_margin());
    if (margins_.least_margin() == infinity) margins_.record_margin(max_share_);
    return margins_.verdict(fmt::format("{} had at most {} of a footprint {}", selection_.description(last),
                                        percent(worst), where()));
  }

 private:
  std::string_view where() const {
    return ground_ == WrongGround::oncoming ? "on oncoming lanes" : "off the roadway";
  }

  const Map* map_;
  WrongGround ground_;
  ActorSelection selection_;
  double max_share_;
  LaneTracker own_lanes_;
  MarginTracker margins_;
};

}  // namespace

std::unique_ptr<Expectation> expect(const StaysOnRoad& options, const OracleContext& context) {
  require(context, &TraceChannels::bodies, "stays_on_road");
  return std::make_unique<GroundOracle>(context.town.map(), WrongGround::off_roadway, options.actor,
                                        options.max_share);
}

std::unique_ptr<Expectation> expect(const KeepsDirection& options, const OracleContext& context) {
  require(context, &TraceChannels::bodies, "keeps_direction");
  return std::make_unique<GroundOracle>(context.town.map(), WrongGround::oncoming, options.actor,
                                        options.max_share);
}

}  // namespace roadtest
