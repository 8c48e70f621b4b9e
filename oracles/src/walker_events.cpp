#include <array>
#include <utility>

#include <fmt/format.h>

#include "actor_selection.hpp"
#include "roadtest/base/text.hpp"
#include "roadtest/oracles/walkers.hpp"
#include "verdicts.hpp"
#include "wording.hpp"

namespace roadtest {
namespace {

std::string names_of(std::span<const WalkerEvent> events) {
  std::vector<std::string> words;
  for (const WalkerEvent event : events) words.emplace_back(name(event));
  return listed(words, "and");
}

class WalkerEventOracle final : public CopyableExpectation<WalkerEventOracle> {
 public:
  explicit WalkerEventOracle(const WalkerEvents& events)
      : walkers_(events.actor, {ActorKind::walker}), wanted_(events.in_order) {}

  void observe(const FrameContext& now) override {
    const Frame& frame = now.frame;
    walkers_.update(frame);
    progress_.resize(frame.actor_info.size());
    for (const Event& event : frame.events) {
      const auto* what = std::get_if<WalkerEvent>(&event.what);
      if (what == nullptr || !event.actor || !walkers_.includes(*event.actor)) continue;
      Progress& progress = progress_[index_of(*event.actor)];
      if (progress.matched < wanted_.size() && wanted_[progress.matched] == *what) ++progress.matched;
      if (progress.seen_count < progress.seen.size()) progress.seen[progress.seen_count++] = *what;
    }
  }

  Verdict conclude(const FrameContext& end) override {
    const Frame& last = end.frame;
    if (walkers_.empty()) return walkers_.never_appeared(last);
    for (const ActorId walker : walkers_.ids()) {
      if (progress_[index_of(walker)].matched < wanted_.size()) return missing(last, walker);
    }
    return passed(fmt::format("{} had {}, in that order", walkers_.description(last), names_of(wanted_)));
  }

 private:
  struct Progress {
    std::size_t matched = 0;
    std::array<WalkerEvent, 12> seen{};  ///< The walker's first few events, for the message.
    std::size_t seen_count = 0;
  };

  Verdict missing(const Frame& last, ActorId walker) const {
    const Progress& progress = progress_[index_of(walker)];
    const std::string after =
        progress.matched == 0 ? "" : fmt::format(" after {}", name(wanted_[progress.matched - 1]));
    const std::string seen =
        progress.seen_count == 0
            ? "it had no events"
            : fmt::format("its {}events were {}", progress.seen_count == progress.seen.size() ? "first " : "",
                          names_of(std::span(progress.seen).first(progress.seen_count)));
    return failed(moment_of(last, walker), fmt::format("{} had no {}{}; {}", subject_name(last, walker),
                                                       name(wanted_[progress.matched]), after, seen));
  }

  ActorSelection walkers_;
  std::vector<WalkerEvent> wanted_;
  std::vector<Progress> progress_;  ///< By ActorId.
};

}  // namespace

std::unique_ptr<Expectation> expect(const WalkerEvents& events, const OracleContext& context) {
  require(context, &TraceChannels::plans, "walker_events");
  if (events.in_order.empty()) throw InputError("walker_events needs at least one event in `in_order`");
  return std::make_unique<WalkerEventOracle>(events);
}

}  // namespace roadtest
