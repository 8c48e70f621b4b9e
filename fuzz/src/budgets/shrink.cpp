#include <algorithm>

#include "query_checker.hpp"
#include "roadtest/model/nav_mesh.hpp"
#include "roadtest/search/budget_fields.hpp"

namespace roadtest::budgets {
namespace {

constexpr std::size_t max_split_points = 12;

std::int64_t effort(const QueryChecker& checker) {
  return checker.unbounded().report.popped + checker.unbounded().report.examined;
}

/// The midpoints of the lanes, or the mesh polygons, along the query's path.
std::vector<Vec3> midpoints_along(const TownView& town, const BudgetQuery& query) {
  const QueryKind kind = query.kind == QueryKind::walk ? QueryKind::walk : QueryKind::route;
  const QueryAnswer answer =
      builtin_searcher(town)({.kind = kind, .from = query.from, .to = query.to, .crossing = query.crossing});
  std::vector<Vec3> midpoints;
  if (const auto* route = std::get_if<Route>(&answer.plan)) {
    for (const RouteLeg& leg : route->legs) {
      midpoints.push_back(town.map().pose({leg.lane, (leg.from_s + leg.to_s) / 2}).position);
    }
    return midpoints;
  }
  for (const std::uint32_t polygon : std::get<Walk>(answer.plan).polygons) {
    const std::vector<Vec3>& corners = town.mesh().polygon(polygon).corners;
    midpoints.push_back(lerp(corners.front(), corners[corners.size() / 2], 0.5));
  }
  return midpoints;
}

/// Candidate start and goal points for a shorter query, in order along the path.
std::vector<Vec3> split_points_along(const TownView& town, const BudgetQuery& query) {
  std::vector<Vec3> points{query.from};
  const std::vector<Vec3> midpoints = midpoints_along(town, query);
  const std::size_t stride = midpoints.size() / max_split_points + 1;
  for (std::size_t i = 1; i + 1 < midpoints.size(); i += stride) points.push_back(midpoints[i]);
  points.push_back(query.to);
  return points;
}

class Shrinker {
 public:
  Shrinker(const FuzzContext& context, BudgetFinding& finding) : context_(context), finding_(finding) {}

  void run() {
    do {
      QueryChecker checker(context_, finding_.query);
      remove_limits(checker);
      lower_limits(checker);
      needed_ = budget_spent(checker.unbounded().report);
      effort_ = effort(checker);
      // Shortening needs a path from the planners, which is not available when they throw.
    } while (finding_.rule != BudgetRule::no_exception && shorten_query());
  }

 private:
  bool adopt_if_it_fails(QueryChecker& checker, const BudgetQuery& query) {
    const std::optional<Violation> violation = checker.check(query).violation;
    if (!violation || violation->rule != finding_.rule) return false;
    finding_.query = query;
    finding_.message = violation->message;
    return true;
  }

  /// Indices 0 to 4 select the budget's limits, and index 5 selects `max_polygons`.
  static std::int64_t& limit_of(BudgetQuery& query, std::size_t index) {
    return index < budget_fields.size() ? query.budget.*budget_fields.at(index).allowed : query.max_polygons;
  }

  bool try_limit(QueryChecker& checker, std::size_t index, std::int64_t value) {
    BudgetQuery query = finding_.query;
    limit_of(query, index) = value;
    return adopt_if_it_fails(checker, query);
  }

  void remove_limits(QueryChecker& checker) {
    for (std::size_t i = 0; i <= budget_fields.size(); ++i) try_limit(checker, i, no_limit);
  }

  void lower_limits(QueryChecker& checker) {
    for (std::size_t i = 0; i <= budget_fields.size(); ++i) {
      const std::int64_t& limit = limit_of(finding_.query, i);
      if (limit == no_limit) continue;
      for (std::int64_t step = limit; step > 0;) {
        if (step > limit || !try_limit(checker, i, limit - step)) step /= 2;
      }
    }
  }

  /// Adopts new endpoints if the query still fails: with the same limits, or else with the limits shifted by
  /// the change in what the search needs.
  bool try_endpoints(Vec3 from, Vec3 to) {
    BudgetQuery query = finding_.query;
    query.from = from;
    query.to = to;
    QueryChecker checker(context_, query);
    if (effort(checker) >= effort_) return false;
    if (adopt_if_it_fails(checker, query)) return true;
    for (const BudgetField& field : budget_fields) {
      std::int64_t& limit = query.budget.*field.allowed;
      if (limit == no_limit) continue;
      limit =
          std::max<std::int64_t>(0, limit + checker.unbounded().report.*field.spent - needed_.*field.allowed);
    }
    return adopt_if_it_fails(checker, query);
  }

  bool shorten_query() {
    const std::vector<Vec3> points = split_points_along(context_.town, finding_.query);
    for (std::size_t span = 0; span + 1 < points.size(); ++span) {
      for (std::size_t first = 0; first + span < points.size(); ++first) {
        if (try_endpoints(points[first], points[first + span])) return true;
      }
    }
    return false;
  }

  const FuzzContext& context_;
  BudgetFinding& finding_;
  SearchBudget needed_;  ///< What the finding's query spends when it has no limits.
  std::int64_t effort_ = 0;
};

}  // namespace

void shrink(const FuzzContext& context, BudgetFinding& finding) { Shrinker(context, finding).run(); }

}  // namespace roadtest::budgets
