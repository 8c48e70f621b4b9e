#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "roadtest/fuzz/budgets.hpp"
#include "roadtest/oracles/routes.hpp"

namespace roadtest::budgets {

inline constexpr double resolution = 2;

struct Violation {
  BudgetRule rule{};
  std::string message;
};

/// The read-only data that all threads of one budget fuzzing session share.
struct FuzzContext {
  const TownView& town;
  LeastRouteCosts route_costs;
  LeastGraphCosts graph_costs;
  std::function<Searcher(const TownView&)> make_searcher;
};

/// A reference Dijkstra search of CARLA's graph, with no budget and no heap, that follows the documented
/// tie-breaking rules.
struct SettledNodes {
  SettledNodes() = default;
  SettledNodes(const RouteGraph& graph, RouteNodeId from, RouteNodeId to);

  /// The path to the `count`th settled node; empty when `count` is 0.
  std::vector<std::int64_t> path_after(std::size_t count) const;

  std::vector<RouteNodeId> order;
  std::map<RouteNodeId, RouteNodeId> predecessor;
};

/// Checks the queries between one start and one goal under many budgets. The unlimited search and the
/// reference search, which take most of the time, run only once.
class QueryChecker {
 public:
  /// Takes the query's kind, endpoints and crossing rule, and ignores its limits.
  QueryChecker(const FuzzContext& context, const BudgetQuery& query);

  const QueryAnswer& unbounded() const { return unbounded_; }

  struct Outcome {
    std::optional<SearchStatus> status;  ///< Empty if the search threw an exception.
    std::optional<Violation> violation;
  };

  /// `query` may differ from the constructor's query only in its limits.
  Outcome check(const BudgetQuery& query);

 private:
  std::optional<Violation> check_graph_path(const BudgetQuery& query);
  std::optional<Violation> check_route(const BudgetQuery& query);
  std::optional<Violation> check_walk(const BudgetQuery& query);
  std::optional<Violation> check_bounded(const BudgetQuery& query, const QueryAnswer& answer);
  std::optional<Violation> check_partial_path(const BudgetQuery& query, const QueryAnswer& answer) const;
  std::optional<Violation> check_larger_budget(BudgetQuery query, const SearchReport& report);

  const FuzzContext& context_;
  Searcher searcher_;
  QueryAnswer unbounded_;
  std::optional<Violation> unbounded_violation_;
  std::optional<std::int64_t> first_node_;  ///< The node or polygon at which every returned path must begin.
  SettledNodes settled_;
};

/// Replaces the finding's query by the simplest one that violates the same rule: the fewest limits, then the
/// least search effort, then the lowest limits.
void shrink(const FuzzContext& context, BudgetFinding& finding);

}  // namespace roadtest::budgets
