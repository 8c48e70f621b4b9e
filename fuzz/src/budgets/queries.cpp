#include <memory>
#include <utility>

#include <fmt/format.h>

#include "query_checker.hpp"
#include "roadtest/fuzz/budgets.hpp"
#include "roadtest/routing/graph_search.hpp"
#include "roadtest/routing/route_planner.hpp"
#include "roadtest/search/budget_fields.hpp"
#include "roadtest/walkers/walk_planner.hpp"

namespace roadtest {
namespace {

template <class Node>
std::vector<std::int64_t> numbers_of(const std::vector<Node>& nodes) {
  std::vector<std::int64_t> numbers;
  numbers.reserve(nodes.size());
  for (const Node node : nodes) numbers.push_back(static_cast<std::int64_t>(node));
  return numbers;
}

/// Reuses its planners across queries, so that state leaking from one search into the next is detected.
class BuiltinSearcher {
 public:
  explicit BuiltinSearcher(const TownView& town) : town_(town) {}

  QueryAnswer answer(const BudgetQuery& query) {
    if (query.kind == QueryKind::walk) return walk(query);
    const Waypoint from = town_.map().nearest(query.from).value().waypoint;
    const Waypoint to = town_.map().nearest(query.to).value().waypoint;
    return query.kind == QueryKind::search ? search(from, to, query.budget) : route(from, to, query.budget);
  }

 private:
  QueryAnswer search(Waypoint from, Waypoint to, const SearchBudget& budget) {
    if (!graph_search_) graph_search_.emplace(town_.route_graph(budgets::resolution));
    const GraphPath path = graph_search_->between_pieces(from.lane, to.lane, budget);
    return {path.report, numbers_of(path.nodes), static_cast<double>(path.cost)};
  }

  QueryAnswer route(Waypoint from, Waypoint to, const SearchBudget& budget) const {
    auto [route, nodes] = RoutePlanner(town_, {budgets::resolution, budget}).plan_with_nodes(from, to);
    return {route.report, numbers_of(nodes), static_cast<double>(route.cost), std::move(route)};
  }

  QueryAnswer walk(const BudgetQuery& query) {
    if (!walk_planner_) walk_planner_.emplace(town_.mesh());
    Walk walk = walk_planner_->plan(
        query.from, query.to,
        {.crossing = query.crossing, .budget = query.budget, .max_polygons = query.max_polygons});
    return {walk.report, numbers_of(walk.polygons), walk.cost, std::move(walk)};
  }

  const TownView& town_;
  std::optional<GraphSearch> graph_search_;
  std::optional<WalkPlanner> walk_planner_;
};

}  // namespace

Searcher builtin_searcher(const TownView& town) {
  return [searcher = std::make_shared<BuiltinSearcher>(town)](const BudgetQuery& query) {
    return searcher->answer(query);
  };
}

std::string_view name(QueryKind kind) {
  constexpr std::array names{"search", "route", "walk"};
  return names.at(index_of(kind));
}

std::string to_json_line(const BudgetQuery& query) {
  const auto point = [](Vec3 p) { return fmt::format("[{}, {}, {}]", p.x, p.y, p.z); };
  std::string line = fmt::format(R"({{"op": "{}", "from": {}, "to": {})", name(query.kind), point(query.from),
                                 point(query.to));
  if (query.kind == QueryKind::walk) {
    line += fmt::format(R"(, "cross": "{}", "max_polygons": {})",
                        query.crossing == Crossing::anywhere ? "anywhere" : "crosswalks", query.max_polygons);
  }
  std::string_view before = R"(, "budget": {)";
  for (const BudgetField& field : budget_fields) {
    line += fmt::format(R"({}"{}": {})", std::exchange(before, ", "), name(field.limit),
                        query.budget.*field.allowed);
  }
  return line + "}}";
}

}  // namespace roadtest
