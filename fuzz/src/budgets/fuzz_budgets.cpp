#include <algorithm>
#include <atomic>
#include <string>

#include "query_checker.hpp"
#include "roadtest/base/random.hpp"
#include "roadtest/model/nav_mesh.hpp"
#include "roadtest/runner/parallel.hpp"
#include "roadtest/search/budget_fields.hpp"

namespace roadtest {
namespace {

using budgets::FuzzContext;
using budgets::QueryChecker;

constexpr std::int64_t runs_per_query = 20;
constexpr std::int64_t queries_per_batch = 1024;  ///< Limits how many unmerged results are held in memory.

/// Draws random start and goal points for queries.
class EndpointSampler {
 public:
  explicit EndpointSampler(const TownView& town) : town_(town) {
    const std::span<const Lane> lanes = town.map().lanes();
    for (std::size_t i = 0; i < lanes.size(); ++i) {
      if (driving_lanes.contains(lanes[i].type)) lanes_.push_back(id_at<LaneId>(i));
    }
    if (!lanes_.empty()) kinds_ = {QueryKind::search, QueryKind::route};
    if (std::ranges::count(lanes, LaneType::sidewalk, &Lane::type) > 0 && town.mesh().has_sidewalk()) {
      kinds_.push_back(QueryKind::walk);
    }
    if (kinds_.empty())
      throw InputError("the map has no driving lane and no sidewalk, so there is nothing to search");
  }

  /// A random query without limits. The goal is the nearest of a varying number of random points, so that
  /// queries of all lengths occur, including length 0.
  BudgetQuery draw_query(std::int64_t index, Random& random) const {
    constexpr std::array<int, 8> draws_for_goal{0, 1, 1, 1, 4, 16, 64, 512};
    BudgetQuery query{.kind = kinds_[index % std::ssize(kinds_)]};
    if (query.kind == QueryKind::walk && random.below(2) == 0) query.crossing = Crossing::anywhere;
    query.to = query.from = draw_point(query.kind, random);
    const int draws = draws_for_goal.at(random.below(draws_for_goal.size()));
    for (int i = 0; i < draws; ++i) {
      const Vec3 point = draw_point(query.kind, random);
      if (i == 0 || distance_squared(query.from, point) < distance_squared(query.from, query.to))
        query.to = point;
    }
    return query;
  }

 private:
  Vec3 draw_point(QueryKind kind, Random& random) const {
    if (kind == QueryKind::walk) return town_.mesh().random_point(random)->position;
    const LaneId id = lanes_[random.below(lanes_.size())];
    const Lane& lane = town_.map().lane(id);
    return town_.map().pose({id, random.uniform(lane.s_min, lane.s_max)}).position;
  }

  const TownView& town_;
  std::vector<LaneId> lanes_;
  std::vector<QueryKind> kinds_;
};

/// A random limit, biased toward the boundary values: 0, 1, and within 1 of `need`.
std::int64_t draw_limit(std::int64_t need, Random& random) {
  const auto anywhere = static_cast<std::int64_t>(random.below(need + 1));
  const std::array<std::int64_t, 8> limits{0, 1, need - 1, need, need, need + 1, anywhere, anywhere};
  return std::max<std::int64_t>(0, limits.at(random.below(limits.size())));
}

/// The query with one or more random limits. The other limits are all exactly sufficient, or all unlimited.
BudgetQuery draw_limits(BudgetQuery query, const QueryAnswer& unbounded, Random& random) {
  const SearchBudget need = budget_spent(unbounded.report);
  query.budget = random.below(2) == 0 ? need : unbounded_budget;
  for (std::size_t draws = 1 + random.below(2) * random.below(budget_fields.size()); draws > 0; --draws) {
    const BudgetField& field = budget_fields.at(random.below(budget_fields.size()));
    query.budget.*field.allowed = draw_limit(need.*field.allowed, random);
  }
  if (query.kind == QueryKind::walk && random.below(3) == 0) {
    query.max_polygons = draw_limit(std::ssize(unbounded.path), random);
  }
  return query;
}

void add_finding(std::vector<BudgetFinding>& findings, const BudgetFinding& finding) {
  const auto same = std::ranges::find_if(findings, [&](const BudgetFinding& known) {
    return known.rule == finding.rule && known.query.kind == finding.query.kind;
  });
  if (same == findings.end()) return findings.push_back(finding);
  same->runs += finding.runs;
}

BudgetFuzzResult run_query(const FuzzContext& context, const EndpointSampler& endpoints, std::int64_t index,
                           const BudgetFuzzOptions& options) {
  Random random = Random::stream(options.seed, "budgets " + std::to_string(index));
  const BudgetQuery unlimited = endpoints.draw_query(index, random);
  QueryChecker checker(context, unlimited);
  BudgetFuzzResult result;
  BudgetStatistics& totals = result.statistics.at(index_of(unlimited.kind));
  totals.most_needed = budget_spent(checker.unbounded().report);
  totals.runs = std::min(runs_per_query, options.runs - index * runs_per_query);
  for (std::int64_t run = 1; run <= totals.runs; ++run) {
    const BudgetQuery query = draw_limits(unlimited, checker.unbounded(), random);
    const auto [status, violation] = checker.check(query);
    if (status) ++totals.by_status.at(index_of(*status));
    if (violation)
      add_finding(result.findings,
                  {violation->rule, query, violation->message, index * runs_per_query + run, 1});
  }
  return result;
}

void merge(BudgetFuzzResult& total, const BudgetFuzzResult& part) {
  for (std::size_t kind = 0; kind < total.statistics.size(); ++kind) {
    BudgetStatistics& sum = total.statistics.at(kind);
    const BudgetStatistics& more = part.statistics.at(kind);
    sum.runs += more.runs;
    for (std::size_t i = 0; i < sum.by_status.size(); ++i) sum.by_status.at(i) += more.by_status.at(i);
    for (const BudgetField& field : budget_fields) {
      sum.most_needed.*field.allowed =
          std::max(sum.most_needed.*field.allowed, more.most_needed.*field.allowed);
    }
  }
  for (const BudgetFinding& finding : part.findings) add_finding(total.findings, finding);
}

}  // namespace

BudgetFuzzResult fuzz_budgets(const TownView& town, const BudgetFuzzOptions& options) {
  const EndpointSampler endpoints(town);
  const RouteGraph& graph = town.route_graph(budgets::resolution);
  const FuzzContext context{town, LeastRouteCosts(town.map(), graph), LeastGraphCosts(graph),
                            options.make_searcher};

  BudgetFuzzResult total;
  std::atomic<bool> stopped = false;
  const std::int64_t queries = options.runs / runs_per_query + (options.runs % runs_per_query > 0 ? 1 : 0);
  for (std::int64_t first = 0; first < queries && !stopped; first += queries_per_batch) {
    std::vector<BudgetFuzzResult> parts(std::min(queries_per_batch, queries - first));
    const auto work = [&](std::size_t i) {
      if (!stopped) parts[i] = run_query(context, endpoints, first + static_cast<std::int64_t>(i), options);
    };
    parallel_in_order(parts.size(), options.jobs, work, [&](std::size_t i) {
      if (stopped) return;
      merge(total, parts[i]);
      stopped = options.keep_going && !options.keep_going(total.runs());
    });
  }
  parallel_in_order(total.findings.size(), options.jobs,
                    [&](std::size_t i) { shrink(context, total.findings[i]); });
  return total;
}

}  // namespace roadtest
