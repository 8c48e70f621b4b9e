#include "html/recordings.hpp"

#include <algorithm>
#include <functional>

#include "html/page_case.hpp"
#include "roadtest/runner/scenario.hpp"

namespace roadtest::html {
namespace {

class RunObserver final : public Observer {
 public:
  RunObserver(const Scenario& scenario, std::function<void(Recording)> submit)
      : town_(scenario.town), recorder_(scenario.checks), submit_(std::move(submit)) {
    for (const Check& check : scenario.checks) {
      if (!check.named_actors.empty()) expressions_.emplace_back(check.source, check.named_actors);
    }
  }

  void observe(const FrameContext& now) override { recorder_.observe(now); }

  void finish(const CaseResult& result) override {
    Recording recording{.town = town_, .trace_hash = result.trace_hash};
    for (const Outcome& outcome : result.outcomes) {
      for (const auto& [source, actors] : expressions_) {
        if (!outcome.verdict.passed && source == outcome.source)
          recording.named_actors[{outcome.kind, outcome.verdict.message}] = actors;
      }
    }
    CaseResult failures{.outcomes = result.outcomes};
    recording.name_actors_in(failures);
    if (const std::optional<Moment> focus = focus_of(failures)) recorder_.keep_shots(focus, town_.get());
    recording.run = recorder_.finish(result.outcomes);
    submit_(std::move(recording));
  }

 private:
  std::shared_ptr<const Town> town_;
  ReplayRecorder recorder_;
  std::vector<std::pair<SourcePosition, std::vector<std::string>>> expressions_;
  std::function<void(Recording)> submit_;
};

}  // namespace

void Recording::name_actors_in(CaseResult& result) const {
  for (Outcome& outcome : result.outcomes) {
    Verdict& verdict = outcome.verdict;
    const auto named = named_actors.find({outcome.kind, verdict.message});
    if (named == named_actors.end() || !verdict.moment) continue;
    const std::vector<std::string>& actors = named->second;
    std::string& subject = verdict.moment->actor;
    if (subject.empty()) subject = std::ranges::count(actors, "ego") > 0 ? "ego" : actors.front();
    const auto other =
        std::ranges::find_if(actors, [&](const std::string& actor) { return actor != subject; });
    if (verdict.other.empty() && other != actors.end()) verdict.other = *other;
  }
}

ObserverFactory Recordings::recorder() {
  return [this](std::size_t index, const CaseInfo& /*info*/, const Scenario& scenario) {
    return std::make_unique<RunObserver>(scenario, [this, index](Recording recording) {
      const std::scoped_lock lock(mutex_);
      waiting_.insert_or_assign(index, std::move(recording));
    });
  };
}

std::optional<Recording> Recordings::take(std::size_t index) {
  const std::scoped_lock lock(mutex_);
  auto node = waiting_.extract(index);
  return node ? std::optional(std::move(node.mapped())) : std::nullopt;
}

}  // namespace roadtest::html
