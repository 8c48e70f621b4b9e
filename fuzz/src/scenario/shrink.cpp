#include "scenario/shrink.hpp"

#include <cmath>
#include <numeric>
#include <utility>

#include "roadtest/runner/scenario.hpp"
#include "scenario/results.hpp"
#include "scenario/simpler_values.hpp"

namespace roadtest::fuzz {
namespace {

constexpr std::size_t most_runs = 2000;
constexpr std::size_t runs_at_once = 4;

/// A point, and what is left out of the scenario.
struct Candidate {
  Point point;
  Variation cuts;
};

class Shrinker {
 public:
  Shrinker(const Subject& subject, const Point& point, Finding finding, const std::optional<Point>& control)
      : subject_(subject), control_(control), best_{point, {}}, finding_(std::move(finding)) {}

  Finding shrink() && {
    while (std::exchange(gained_, false)) {
      thin_traffic(&Variation::traffic_vehicles, &TrafficSpec::vehicles);
      thin_traffic(&Variation::traffic_walkers, &TrafficSpec::walkers);
      drop(&Variation::without_events, all_events());
      drop(&Variation::without_actors, subject_.parts.actors);
      simplify_seed();
      for (std::size_t axis = 0; axis < subject_.space.axes.size(); ++axis) simplify_value(axis);
    }
    shorten_run();
    return std::move(finding_);
  }

 private:
  Scenario scenario() const { return subject_.scenario.vary(finding_.variation).build(); }

  std::vector<std::size_t> all_events() const {
    std::vector<std::size_t> events(subject_.parts.events);
    std::iota(events.begin(), events.end(), 0);
    return events;
  }

  void thin_traffic(std::optional<std::size_t> Variation::* cut, std::size_t TrafficSpec::* count) {
    const std::size_t present = scenario().traffic.*count;
    std::vector<Candidate> fewer;
    for (std::size_t gone = present; gone > 0; gone /= 2)
      fewer.emplace_back(best_).cuts.*cut = present - gone;
    take_first(fewer);
  }

  /// Tries to leave out all of the parts, then each half, and so on down to each one.
  template <class Part>
  void drop(std::vector<Part> Variation::* cut, std::vector<Part> parts) {
    const auto is_cut = [&](const Part& part) { return std::ranges::count(best_.cuts.*cut, part) > 0; };
    for (std::size_t chunk = parts.size(); chunk > 0 && runs_ < most_runs; chunk /= 2) {
      std::erase_if(parts, is_cut);
      for (std::size_t first = 0; first < parts.size() && runs_ < most_runs; first += chunk) {
        Candidate without = best_;
        std::vector<Part>& gone = without.cuts.*cut;
        gone.insert(gone.end(), parts.begin() + first, parts.begin() + std::min(first + chunk, parts.size()));
        take_first({without});
      }
    }
  }

  void simplify_seed() {
    if (!best_.point.seed) return;
    std::vector<Candidate> simpler{best_};
    simpler.front().point.seed.reset();
    for (std::uint64_t seed = 1; seed < std::min<std::uint64_t>(*best_.point.seed, 12); ++seed) {
      simpler.emplace_back(best_).point.seed = seed;
    }
    take_first(simpler);
  }

  void simplify_value(std::size_t axis) {
    std::vector<Candidate> simpler;
    for (const double value : simpler_values(subject_.space.axes[axis], best_.point.values[axis])) {
      simpler.emplace_back(best_).point.values[axis] = value;
    }
    take_first(simpler);
  }

  /// The run ends soon after the failure, unless that would make something else fail.
  void shorten_run() {
    const std::optional<Moment> moment = finding_.failure.verdict.moment;
    if (!moment || moment->tick >= finding_.result.ticks) return;
    Variation shorter = finding_.variation;
    shorter.duration = std::ceil(moment->time + 1);
    if (*shorter.duration >= scenario().duration) return;
    const auto failures = [](const CaseResult& result) {
      return std::ranges::count_if(result.outcomes, [](const Outcome& one) { return !one.verdict.passed; });
    };
    for (const CaseResult& result : subject_.evaluate({&shorter, 1})) {
      const Outcome* failure = failure_in(result, finding_.failure);
      if (failure != nullptr && failure->verdict.moment->tick == moment->tick &&
          failures(result) <= failures(finding_.result)) {
        finding_ = {shorter, result, *failure};
      }
    }
  }

  /// Adopts the first candidate that still fails.
  void take_first(const std::vector<Candidate>& candidates) {
    for (std::size_t first = 0; first < candidates.size() && runs_ < most_runs; first += runs_at_once) {
      std::vector<Variation> variations;
      for (std::size_t i = first; i < std::min(first + runs_at_once, candidates.size()); ++i) {
        variations.push_back(subject_.space.variation(candidates[i].point, candidates[i].cuts));
      }
      const std::vector<CaseResult> results = run(variations);
      for (std::size_t i = 0; i < results.size(); ++i) {
        const Outcome* failure = failure_in(results[i], finding_.failure);
        if (failure == nullptr || spoils_the_test(candidates[first + i].cuts)) continue;
        best_ = candidates[first + i];
        finding_ = {variations[i], results[i], *failure};
        gained_ = true;
        return;
      }
    }
  }

  /// Without the event that turns the light green, no car arrives. Such a cut keeps the expectation failing
  /// for another reason, and shows in that a case which passed fails it too.
  bool spoils_the_test(const Variation& cuts) {
    if (!control_ || cuts == best_.cuts) return false;
    const std::vector<CaseResult> results = run({subject_.space.variation(*control_, cuts)});
    return results.empty() || failure_in(results.front(), finding_.failure) != nullptr;
  }

  std::vector<CaseResult> run(const std::vector<Variation>& variations) {
    std::vector<CaseResult> results = subject_.evaluate(variations);
    runs_ = results.size() < variations.size() ? most_runs : runs_ + results.size();
    return results;
  }

  const Subject& subject_;
  const std::optional<Point>& control_;
  Candidate best_;
  Finding finding_;
  std::size_t runs_ = 0;
  bool gained_ = true;
};

}  // namespace

Finding shrink(const Subject& subject, const Point& point, const CaseResult& result, const Outcome& failure,
               const std::optional<Point>& control) {
  return Shrinker(subject, point, {subject.space.variation(point), result, failure}, control).shrink();
}

}  // namespace roadtest::fuzz
