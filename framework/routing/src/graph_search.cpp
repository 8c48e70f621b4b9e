#include "roadtest/routing/graph_search.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "roadtest/base/diagnostic.hpp"
#include "roadtest/search/best_first.hpp"
#include "roadtest/search/exact_cost.hpp"

namespace roadtest {
namespace {

constexpr std::int64_t number_of(RouteNodeId id) { return static_cast<std::int64_t>(id); }

void require_node(const RouteGraph& graph, RouteNodeId id) {
  if (number_of(id) >= -std::ssize(graph.loose_ends) && number_of(id) < std::ssize(graph.nodes)) return;
  throw InputError(fmt::format("the route graph has no node {}", number_of(id)));
}

/// The route graph as a search space. With ExactCost the search is Dijkstra's. With double it is CARLA's A*,
/// which adds a heuristic in metres to costs in samples.
template <class Cost>
struct NodeSpace {
  const RouteGraph& graph;
  RouteNodeId goal;

  Visit<Cost> visit(RouteNodeId node, Cost cost) const {
    Visit<Cost> result{.node = number_of(node), .cost = cost};
    if constexpr (std::floating_point<Cost>) {
      result.estimate = distance(graph.node(node).position, graph.node(goal).position);
    }
    return result;
  }

  bool is_goal(const Visit<Cost>& at) const { return at.node == number_of(goal); }
  std::span<const RouteEdge> edges(const Visit<Cost>& at) const {
    return graph.node(static_cast<RouteNodeId>(at.node)).edges;
  }
  std::optional<Visit<Cost>> follow(const Visit<Cost>& from, const RouteEdge& edge) const {
    return visit(edge.to, from.cost + static_cast<Cost>(edge.cost));
  }
};

ExactCost cost_of(const RouteGraph& graph, std::span<const RouteNodeId> nodes) {
  ExactCost sum;
  for (std::size_t i = 1; i < nodes.size(); ++i) {
    std::int64_t least = std::numeric_limits<std::int64_t>::max();
    for (const RouteEdge& edge : graph.node(nodes[i - 1]).edges) {
      if (edge.to == nodes[i]) least = std::min(least, edge.cost);
    }
    sum = sum + ExactCost(least);
  }
  return sum;
}

template <class Cost>
GraphPath find_path(BestFirstSearch<Cost>& search, const RouteGraph& graph, RouteNodeId from, RouteNodeId to,
                    const SearchBudget& budget) {
  const NodeSpace<Cost> space{graph, to};
  GraphPath path{.report = search.run(space, space.visit(from, Cost{}), budget)};
  if (path.report.status == SearchStatus::unreachable) return path;
  for (const Visit<Cost>& visit : search.path()) path.nodes.push_back(static_cast<RouteNodeId>(visit.node));
  const ExactCost cost = cost_of(graph, path.nodes);
  // An overflow is an error only for a path that reached the goal. A partial path's cost saturates.
  const bool saturate = cost.overflowed() && path.report.status != SearchStatus::success;
  path.cost = saturate ? std::numeric_limits<std::int64_t>::max() : cost.value();
  return path;
}

}  // namespace

struct GraphSearch::Scratch {
  BestFirstSearch<ExactCost> dijkstra;
  BestFirstSearch<double> astar;
};

GraphSearch::GraphSearch(const RouteGraph& graph) : graph_(&graph), scratch_(std::make_unique<Scratch>()) {
  for (const auto* nodes : {&graph.nodes, &graph.loose_ends}) {
    for (const RouteNode& node : *nodes) {
      for (const RouteEdge& edge : node.edges) {
        require_node(graph, edge.to);
        if (edge.cost >= 0) continue;
        throw InputError(
            fmt::format("an edge to node {} of the route graph costs {}; no cost may be negative",
                        number_of(edge.to), edge.cost));
      }
    }
  }
}

GraphSearch::GraphSearch(GraphSearch&&) noexcept = default;
GraphSearch& GraphSearch::operator=(GraphSearch&&) noexcept = default;
GraphSearch::~GraphSearch() = default;

GraphPath GraphSearch::between_nodes(RouteNodeId from, RouteNodeId to, const SearchBudget& budget,
                                     const Quirks& quirks) {
  require_node(*graph_, from);
  require_node(*graph_, to);
  if (quirks.astar) return find_path(scratch_->astar, *graph_, from, to, budget);
  return find_path(scratch_->dijkstra, *graph_, from, to, budget);
}

GraphPath GraphSearch::between_pieces(LaneId from, LaneId to, const SearchBudget& budget,
                                      const Quirks& quirks) {
  check_budget(budget);
  if (const std::size_t last = std::max(index_of(from), index_of(to)); last >= graph_->lanes.size()) {
    throw InputError(fmt::format("the route graph has no lane {}", last));
  }
  const std::optional<RoutePiece>& start = graph_->lane(from).piece;
  const std::optional<RoutePiece>& goal = graph_->lane(to).piece;
  if (!start || !goal) return {};
  GraphPath path = between_nodes(start->entry, goal->entry, budget, quirks);
  if (path.report.status == SearchStatus::success) path.nodes.push_back(goal->exit);
  return path;
}

}  // namespace roadtest
