#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "roadtest/fuzz/budgets.hpp"
#include "roadtest/oracles/routes.hpp"

namespace roadtest::budgets {

inline constexpr double resolution = 2;

struct Breach {
  BudgetRule rule{};
  std::string message;
};

/// What all trips share.
struct Proving {
  const TownView& town;
  LeastRouteCosts route_costs;
  LeastGraphCosts graph_costs;
  std::function<Searcher(const TownView&)> make_searcher;
};

/// A search of CARLA's graph with no budget and no heap, written from the rules for ties.
struct SettledNodes {
  SettledNodes() = default;
  SettledNodes(const RouteGraph& graph, RouteNodeId from, RouteNodeId to);

  /// To the node that was the `count`th to settle; empty for 0.
  std::vector<std::int64_t> path_after(std::size_t count) const;

  std::vector<RouteNodeId> order;
  std::map<RouteNodeId, RouteNodeId> predecessor;
};

/// One start and one goal, to be tried under many limits. The search without limits and the oracle, which
/// take most of the time, run once.
class Trip {
 public:
  /// It ignores the query's limits.
  Trip(const Proving& proving, const BudgetQuery& query);

  const QueryAnswer& unbounded() const { return unbounded_; }

  struct Outcome {
    std::optional<SearchStatus> status;  ///< Nothing when the search threw.
    std::optional<Breach> breach;
  };

  /// The query must be for this trip.
  Outcome check(const BudgetQuery& query);

 private:
  std::optional<Breach> check_graph_path(const BudgetQuery& query);
  std::optional<Breach> check_route(const BudgetQuery& query);
  std::optional<Breach> check_walk(const BudgetQuery& query);
  std::optional<Breach> check_bounded(const BudgetQuery& query, const QueryAnswer& answer);
  std::optional<Breach> check_partial_path(const BudgetQuery& query, const QueryAnswer& answer) const;
  std::optional<Breach> check_larger_budget(BudgetQuery query, const SearchReport& report);

  const Proving& proving_;
  Searcher searcher_;
  QueryAnswer unbounded_;
  std::optional<Breach> unbounded_breach_;
  std::optional<std::int64_t> first_node_;  ///< Where every path must begin.
  SettledNodes settled_;
};

/// The simplest query that breaks the same rule: the fewest limits, the least search, the lowest limits.
void shrink(const Proving& proving, BudgetFinding& finding);

}  // namespace roadtest::budgets
