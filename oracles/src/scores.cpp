#include <algorithm>
#include <optional>
#include <utility>

#include <fmt/core.h>

#include "roadtest/oracles/referees.hpp"
#include "verdicts.hpp"
#include "wording.hpp"

namespace roadtest {
namespace {

std::string summary_of(const RouteScore& score) {
  std::string summary = fmt::format("{} at {}", name(score.ending), percent(score.completion / 100));
  for (const Infraction& infraction : score.infractions)
    summary += fmt::format(", {} at {}", name(infraction.kind), seconds(infraction.moment.time));
  if (score.outside_lanes > 0) summary += fmt::format(", {} outside its lanes", metres(score.outside_lanes));
  return summary;
}

class ScoreOracle final : public CopyableExpectation<ScoreOracle> {
 public:
  ScoreOracle(Scores options, const TownView& town) : options_(std::move(options)), town_(town) {}

  void observe(const FrameContext& now) override {
    const Frame& frame = now.frame;
    if (reports_agent_failure(frame)) return;
    if (const Route* route = referee_ ? nullptr : route_found(frame, options_.actor))
      referee_.emplace(town_, options_.actor, route->points, options_.rules);
    if (referee_) referee_->observe(frame);
  }

  bool has_ended() const override { return referee_ && referee_->has_ended(); }
  /// The Leaderboard scores the route of a crashed agent as far as the agent got.
  bool judges_partial_runs() const override { return true; }

  Verdict conclude(const FrameContext& end) override {
    const Frame& last = end.frame;
    if (!referee_) return untested(last, fmt::format("{} found no route to be scored on", options_.actor));
    RouteScore score = referee_->conclude();
    const double margin = score.score() - options_.at_least;
    const std::string seen =
        fmt::format("{} scored {:.1f} ({})", options_.actor, score.score(), summary_of(score));
    const Moment& first_fault = score.infractions.empty() ? score.end : score.infractions.front().moment;
    Verdict verdict =
        margin >= 0
            ? passed(seen, margin)
            : failed(first_fault, fmt::format("{}; expected at least {:g}", seen, options_.at_least), margin);
    verdict.route_score = std::move(score);
    return verdict;
  }

 private:
  Scores options_;
  const TownView& town_;
  std::optional<RouteReferee> referee_;
};

}  // namespace

const Route* route_found(const Frame& frame, std::string_view vehicle) {
  for (const Event& event : frame.events) {
    const auto* route = std::get_if<Route>(&event.what);
    if (route != nullptr && route->report.status == SearchStatus::success &&
        event.actor == frame.find(vehicle))
      return route;
  }
  return nullptr;
}

bool reports_agent_failure(const Frame& frame) {
  return std::ranges::any_of(
      frame.events, [](const Event& event) { return std::holds_alternative<AgentFailed>(event.what); });
}

std::unique_ptr<Expectation> expect(const Scores& options, const OracleContext& context) {
  require(context, &TraceChannels::plans, "scores");
  require_map(context);
  return std::make_unique<ScoreOracle>(options, context.town);
}

}  // namespace roadtest
