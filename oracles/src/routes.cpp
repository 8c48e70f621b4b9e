#include "roadtest/oracles/routes.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "roadtest/oracles/walkers.hpp"
#include "subjects.hpp"
#include "verdicts.hpp"
#include "wording.hpp"

namespace roadtest {
namespace {

/// Why a search is not as it should be, as the rest of a sentence about "ego's route".
using Complaint = std::optional<std::string>;

/// Hands on the searches of an expectation's actors, until the first complaint.
class SearchExpectation : public Expectation {
 public:
  explicit SearchExpectation(std::string actor)
      : subjects_(std::move(actor), {ActorKind::vehicle, ActorKind::walker}) {}

  void observe(const FrameContext& now) final {
    const Frame& frame = now.frame;
    if (failure_) return;
    subjects_.update(frame);
    for (const Event& event : frame.events) {
      if (failure_ || !event.actor || !subjects_.includes(*event.actor)) continue;
      if (const auto* route = std::get_if<Route>(&event.what)) consider(frame, *event.actor, *route, "route");
      if (const auto* walk = std::get_if<Walk>(&event.what)) consider(frame, *event.actor, *walk, "walk");
    }
  }

  Verdict conclude(const FrameContext& end) final {
    const Frame& last = end.frame;
    if (failure_) return *failure_;
    if (subjects_.empty()) return subjects_.never_appeared(last);
    if (searches_ == 0) {
      return untested(last, subjects_.is_all()
                                ? "no one planned a route"
                                : subjects_.who(last) + " never planned a route; give its agent a `to`");
    }
    return passed(searches_ == 1 ? fmt::format("{} {}", last_search_, praise()) : praise_all(searches_),
                  margin());
  }

 protected:
  bool is_all() const { return subjects_.is_all(); }

 private:
  virtual bool concerns(ActorId /*actor*/) { return true; }
  virtual Complaint judge(const Route& route) = 0;
  virtual Complaint judge(const Walk& walk) = 0;
  /// What was right with the only search, and with many.
  virtual std::string praise() const = 0;
  virtual std::string praise_all(std::size_t searches) const = 0;
  virtual std::optional<double> margin() const { return std::nullopt; }

  template <class Search>
  void consider(const Frame& frame, ActorId actor, const Search& search, std::string_view kind) {
    if (!concerns(actor)) return;
    ++searches_;
    last_search_ = fmt::format("{}'s {}", called(frame, actor), kind);
    if (const Complaint complaint = judge(search)) {
      failure_ = failed(moment_of(frame, actor), fmt::format("{} {}", last_search_, *complaint), margin());
    }
  }

  Subjects subjects_;
  std::size_t searches_ = 0;
  std::string last_search_;
  std::optional<Verdict> failure_;
};

/// `success`, or `exhausted (nodes)`.
std::string outcome(SearchStatus status, std::optional<SearchLimit> limit) {
  return limit ? fmt::format("{} ({})", name(status), name(*limit)) : std::string(name(status));
}

std::string spelled(std::span<const RoadOption> turns) {
  std::vector<std::string_view> words;
  for (const RoadOption turn : turns) words.push_back(name(turn));
  return fmt::format("[{}]", fmt::join(words, ", "));
}

class FirstSearch final : public CopyableExpectation<FirstSearch, SearchExpectation> {
 public:
  explicit FirstSearch(ExpectRoute options)
      : CopyableExpectation(options.actor),
        wanted_(std::move(options)),
        status_(wanted_.status.value_or(wanted_.limit ? SearchStatus::exhausted : SearchStatus::success)) {
    if (wanted_.limit && status_ != SearchStatus::exhausted) {
      throw InputError(
          fmt::format("only an exhausted search has a `limit`, but `status` is {}", name(status_)));
    }
  }

 private:
  bool concerns(ActorId actor) override { return judged_.insert(actor).second; }

  Complaint judge(const Route& route) override {
    if (Complaint complaint = judge_outcome(route.report, length(route))) return complaint;
    if (!wanted_.turns) return std::nullopt;
    seen_ += " with the turns " + spelled(route.turns);
    if (route.turns == *wanted_.turns) return std::nullopt;
    return fmt::format("has the turns {}; expected {}", spelled(route.turns), spelled(*wanted_.turns));
  }

  Complaint judge(const Walk& walk) override {
    if (wanted_.turns && !is_all()) {
      throw InputError(
          fmt::format("\"{}\" is a walker, but only a vehicle's route has `turns`", wanted_.actor));
    }
    return judge_outcome(walk.report, length(walk));
  }

  Complaint judge_outcome(const SearchReport& report, double size) {
    seen_ = "search ended as " + outcome(report.status, report.limit);
    if (report.status != status_ || (wanted_.limit && report.limit != wanted_.limit)) {
      margin_.reset();
      return fmt::format("{} after {}; expected {}", seen_, counted(report.expanded, "expansion"),
                         outcome(status_, wanted_.limit));
    }
    if (report.status == SearchStatus::success) seen_ = fmt::format("is {} long", metres(size));
    if (!wanted_.max_length) return std::nullopt;
    const double spare = *wanted_.max_length - size;
    margin_ = std::min(margin_.value_or(spare), spare);
    if (spare >= 0) return std::nullopt;
    return fmt::format("is {} long; expected at most {}", metres(size), metres(*wanted_.max_length));
  }

  std::string praise() const override { return seen_; }
  std::string praise_all(std::size_t searches) const override {
    return fmt::format("the first searches of {} actors ended as {}", searches,
                       outcome(status_, wanted_.limit));
  }
  std::optional<double> margin() const override { return margin_; }

  ExpectRoute wanted_;
  SearchStatus status_;
  std::set<ActorId> judged_;
  std::string seen_;
  std::optional<double> margin_;
};

Complaint gave_up(const SearchReport& report) {
  if (report.status != SearchStatus::exhausted) return std::nullopt;
  return fmt::format("search ended as {}, so it has no cost to judge; raise that budget",
                     outcome(report.status, report.limit));
}

class OptimalSearches final : public CopyableExpectation<OptimalSearches, SearchExpectation> {
 public:
  OptimalSearches(const RouteOptimal& options, const TownView& town)
      : CopyableExpectation(options.actor), oracle_(options.oracle), town_(town) {}

 private:
  std::string_view oracle_name() const {
    return oracle_ == RouteOracle::dijkstra ? "Dijkstra" : "Floyd-Warshall";
  }

  Complaint judge(const Route& route) override {
    if (Complaint complaint = gave_up(route.report)) return complaint;
    const Map& map = town_.map();
    const RouteGraph& graph = town_.route_graph(route.resolution);
    const LeastRouteCosts& costs = costs_.try_emplace(route.resolution, map, graph, oracle_).first->second;
    const std::optional<std::int64_t> least = costs.between(route.from, route.to);
    if (route.report.status == SearchStatus::unreachable) {
      seen_ = fmt::format("search ended as unreachable, and {} agrees", oracle_name());
      if (!least) return std::nullopt;
      return fmt::format("search ended as unreachable, but {} finds a route that costs {}", oracle_name(),
                         *least);
    }

    if (const auto reason = why_undrivable(map, route)) return "cannot be driven: " + *reason;
    const std::optional<std::int64_t> cost = cost_of_legs(map, graph, route);
    if (!cost || !least) return fmt::format("reaches its goal, but {} finds no way there", oracle_name());
    if (*cost != route.cost)
      return fmt::format("claims a cost of {}, but its lanes cost {}", route.cost, *cost);
    seen_ = fmt::format("costs {}, the least by {}", *cost, oracle_name());
    if (*cost == *least) return std::nullopt;
    return fmt::format("to {} costs {}; expected the least, which is {} by {}",
                       coordinates(route.points.back().pose.position.xy()), *cost, *least, oracle_name());
  }

  Complaint judge(const Walk& walk) override {
    if (Complaint complaint = gave_up(walk.report)) return complaint;
    const std::optional<double> least = least_walk_cost(town_.mesh(), walk);
    if (walk.report.status == SearchStatus::unreachable) {
      seen_ = "search ended as unreachable, and Dijkstra agrees";
      if (!least) return std::nullopt;
      return fmt::format("search ended as unreachable, but Dijkstra finds a way that costs {:.1f}", *least);
    }
    if (!least) return "reaches its goal, but Dijkstra finds no way there";
    const std::string bound =
        fmt::format("within {} of the least, which is {:.1f}", percent(walk_cost_allowance), *least);
    seen_ = fmt::format("costs {:.1f}, {}", walk.cost, bound);
    if (walk.cost <= *least * (1 + walk_cost_allowance)) return std::nullopt;
    return fmt::format("to {} costs {:.1f}; expected {}", coordinates(walk.to.xy()), walk.cost, bound);
  }

  std::string praise() const override { return seen_; }
  std::string praise_all(std::size_t searches) const override {
    return fmt::format("all {} searches agree with the oracle", searches);
  }

  RouteOracle oracle_;
  const TownView& town_;
  std::map<double, LeastRouteCosts> costs_;  ///< By resolution.
  std::string seen_;
};

}  // namespace

std::unique_ptr<Expectation> expect(const ExpectRoute& options, const OracleContext& context) {
  require(context, &TraceChannels::plans, "route");
  return std::make_unique<FirstSearch>(options);
}

std::unique_ptr<Expectation> expect(const RouteOptimal& options, const OracleContext& context) {
  require(context, &TraceChannels::plans, "route_optimal");
  return std::make_unique<OptimalSearches>(options, context.town);
}

}  // namespace roadtest
