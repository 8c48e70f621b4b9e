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

/// Over CARLA's graph, over the lanes that can be driven, or over the walkers' mesh.
enum class QueryKind : std::uint8_t { search, route, walk };

/// Its `op` in `map query`.
std::string_view name(QueryKind kind);

SearchBudget default_budget(QueryKind kind);

/// A limit that no search of a map can reach.
inline constexpr std::int64_t no_limit = 1'000'000'000;
inline constexpr SearchBudget unbounded_budget{no_limit, no_limit, no_limit, no_limit, no_limit};

struct BudgetQuery {
  QueryKind kind = QueryKind::search;
  Vec3 from;
  Vec3 to;
  SearchBudget budget = unbounded_budget;
  Crossing crossing = Crossing::crosswalks;  ///< For a walk.
  std::int64_t max_polygons = no_limit;      ///< For a walk.

  bool operator==(const BudgetQuery&) const = default;
};

/// The line that asks `map query` the same.
std::string to_json_line(const BudgetQuery& query);

struct QueryAnswer {
  SearchReport report;
  std::vector<std::int64_t> path;  ///< Nodes of CARLA's graph, or polygons.
  double cost = 0;
  std::variant<std::monostate, Route, Walk> plan;

  bool operator==(const QueryAnswer&) const = default;
};

/// What is under test. Only one thread uses each.
using Searcher = std::function<QueryAnswer(const BudgetQuery&)>;

/// roadtest's own planners. The town must outlive them.
Searcher own_searcher(const TownView& town);

enum class BudgetRule : std::uint8_t {
  no_exception,
  least_cost,     ///< Without limits, the answer is the oracle's.
  ties,           ///< Of equal costs, the lower node settles first and the first predecessor stays.
  within_limits,  ///< No count passes its limit.
  exact_limits,   ///< A search is exhausted just when a limit is under its need, and names one that it met.
  same_answer,    ///< Limits that suffice change nothing, and `max_polygons` only cuts the output.
  no_worse,       ///< A larger budget gets at least as far.
  partial_path,
};

std::string_view name(BudgetRule rule);

/// One rule that one kind of query broke.
struct BudgetFinding {
  BudgetRule rule{};
  BudgetQuery query;           ///< The simplest that was found to break it.
  std::string message;         ///< What was seen for that query, and what was expected.
  std::int64_t first_run = 0;  ///< From 1.
  std::int64_t runs = 0;       ///< That broke it.

  bool operator==(const BudgetFinding&) const = default;
};

/// What the queries of one kind came to.
struct BudgetTally {
  std::int64_t runs = 0;
  std::array<std::int64_t, 4> by_status{};  ///< By SearchStatus.
  SearchBudget most_needed{0, 0, 0, 0, 0};  ///< The largest counts of any search without limits.

  bool operator==(const BudgetTally&) const = default;
};

struct BudgetFuzzResult {
  std::array<BudgetTally, 3> tallies;  ///< By QueryKind. A map with no sidewalk gets no walks.
  std::vector<BudgetFinding> findings;

  std::int64_t runs() const { return tallies[0].runs + tallies[1].runs + tallies[2].runs; }
  bool operator==(const BudgetFuzzResult&) const = default;
};

struct BudgetFuzzOptions {
  std::int64_t runs = 10'000;
  std::uint64_t seed = 1;
  unsigned jobs = 0;  ///< 0 is one for each core. It does not change the result.
  std::function<Searcher(const TownView&)> make_searcher = own_searcher;
  /// Told now and then how many runs are done. Returning false ends the search, and keeps what it found.
  std::function<bool(std::int64_t runs)> keep_going;
};

/// Asks random queries under random limits, and shrinks each finding. Threads share the town. Throws
/// InputError for a map with neither a driving lane nor a sidewalk.
BudgetFuzzResult fuzz_budgets(const TownView& town, const BudgetFuzzOptions& options = {});

/// For people: the outcomes, the default budgets' headroom, and the findings.
std::string describe(const BudgetFuzzResult& result);

}  // namespace roadtest
