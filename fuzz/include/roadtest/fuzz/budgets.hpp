#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "roadtest/model/route.hpp"
#include "roadtest/model/town_view.hpp"
#include "roadtest/model/walk.hpp"

namespace roadtest {

/// What a query searches: CARLA's route graph (`search`), the drivable lanes (`route`), or the walkers'
/// navigation mesh (`walk`).
enum class QueryKind : std::uint8_t { search, route, walk };

/// The value of `op` for this kind in a `map query` line.
std::string_view name(QueryKind kind);

SearchBudget default_budget(QueryKind kind);

/// A budget limit so high that no search of a map can reach it.
inline constexpr std::int64_t no_limit = 1'000'000'000;
inline constexpr SearchBudget unbounded_budget{no_limit, no_limit, no_limit, no_limit, no_limit};

struct BudgetQuery {
  QueryKind kind = QueryKind::search;
  Vec3 from;
  Vec3 to;
  SearchBudget budget = unbounded_budget;
  Crossing crossing = Crossing::crosswalks;  ///< Where the walker may cross roads; walks only.
  /// The most navigation-mesh polygons in a pedestrian's path; for walk queries only.
  std::int64_t max_polygons = no_limit;

  bool operator==(const BudgetQuery&) const = default;
};

/// The query as a line of input for `map query`.
std::string to_json_line(const BudgetQuery& query);

struct QueryAnswer {
  SearchReport report;
  std::vector<std::int64_t> path;  ///< Nodes of CARLA's graph; for a walk, mesh polygons.
  double cost = 0;
  std::variant<std::monostate, Route, Walk> plan;

  bool operator==(const QueryAnswer&) const = default;
};

/// The search implementation under test. A Searcher is never shared between threads.
using Searcher = std::function<QueryAnswer(const BudgetQuery&)>;

/// A Searcher that calls roadtest's planners. The town must outlive the Searcher.
Searcher builtin_searcher(const TownView& town);

enum class BudgetRule : std::uint8_t {
  no_exception,
  least_cost,     ///< Without limits, the cost equals the reference search's.
  ties,           ///< At equal cost, the lower node is settled first and the first predecessor is kept.
  within_limits,  ///< No counter of the search exceeds its limit.
  exact_limits,   ///< A search is exhausted exactly when a limit is too low, and reports that limit.
  same_answer,    ///< Sufficient limits do not change the answer; `max_polygons` only truncates it.
  no_worse,       ///< With a larger budget, no counter of the search is lower.
  partial_path,   ///< An exhausted search returns the documented partial path.
};

std::string_view name(BudgetRule rule);

/// A rule that was violated by queries of one kind.
struct BudgetFinding {
  BudgetRule rule{};
  BudgetQuery query;           ///< The simplest query found that violates the rule.
  std::string message;         ///< The actual and the expected answer to `query`.
  std::int64_t first_run = 0;  ///< The first run that violated the rule, counted from 1.
  std::int64_t runs = 0;       ///< How many runs violated the rule.

  bool operator==(const BudgetFinding&) const = default;
};

/// Totals over all queries of one kind.
struct BudgetStatistics {
  std::int64_t runs = 0;
  std::array<std::int64_t, 4> by_status{};  ///< The number of runs that ended with each SearchStatus.
  SearchBudget most_needed{0, 0, 0, 0, 0};  ///< Each counter's maximum over the searches without limits.

  bool operator==(const BudgetStatistics&) const = default;
};

struct BudgetFuzzResult {
  std::array<BudgetStatistics, 3>
      statistics;  ///< Indexed by QueryKind. A map with no sidewalk gets no walks.
  std::vector<BudgetFinding> findings;

  std::int64_t runs() const { return statistics[0].runs + statistics[1].runs + statistics[2].runs; }
  bool operator==(const BudgetFuzzResult&) const = default;
};

struct BudgetFuzzOptions {
  std::int64_t runs = 10'000;
  std::uint64_t seed = 1;
  unsigned jobs = 0;  ///< Threads; 0 means one per core. The result does not depend on the count.
  std::function<Searcher(const TownView&)> make_searcher = builtin_searcher;
  /// Called periodically with the number of finished runs. Returning false stops the fuzzing, and keeps the
  /// findings so far.
  std::function<bool(std::int64_t runs)> keep_going;
};

/// Runs random queries under random limits, checks each BudgetRule, and shrinks each finding. Throws
/// InputError for a map with neither a driving lane nor a sidewalk.
BudgetFuzzResult fuzz_budgets(const TownView& town, const BudgetFuzzOptions& options = {});

/// A text report: the queries' outcomes, the default budgets' headroom, and the findings.
std::string describe(const BudgetFuzzResult& result);

}  // namespace roadtest
