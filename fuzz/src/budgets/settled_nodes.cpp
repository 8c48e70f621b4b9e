#include <algorithm>
#include <set>
#include <utility>

#include "query_checker.hpp"

namespace roadtest::budgets {

SettledNodes::SettledNodes(const RouteGraph& graph, RouteNodeId from, RouteNodeId to) {
  std::map<RouteNodeId, std::int64_t> costs{{from, 0}};
  std::set<std::pair<std::int64_t, RouteNodeId>> open{{0, from}};
  while (!open.empty()) {
    const auto [cost, node] = open.extract(open.begin()).value();
    order.push_back(node);
    if (node == to) return;
    for (const RouteEdge& edge : graph.node(node).edges) {
      if (const auto known = costs.find(edge.to); known != costs.end()) {
        if (known->second <= cost + edge.cost) continue;
        open.erase({known->second, edge.to});
      }
      costs[edge.to] = cost + edge.cost;
      predecessor[edge.to] = node;
      open.emplace(cost + edge.cost, edge.to);
    }
  }
}

std::vector<std::int64_t> SettledNodes::path_after(std::size_t count) const {
  std::vector<std::int64_t> path;
  if (count == 0 || count > order.size()) return path;
  for (RouteNodeId node = order[count - 1];; node = predecessor.at(node)) {
    path.push_back(static_cast<std::int64_t>(node));
    if (node == order.front()) break;
  }
  std::ranges::reverse(path);
  return path;
}

}  // namespace roadtest::budgets
