#pragma once

#include <cstdint>

#include "roadtest/base/random.hpp"
#include "roadtest/model/route_graph.hpp"

/// Graphs to search from their first node to their last.
namespace roadtest::bench {

/// A graph in which each node has edges to the next three, so the search queue stays short.
inline RouteGraph sparse_graph(std::size_t size) {
  Random random = Random::stream(1, "sparse");
  RouteGraph graph{.nodes = std::vector<RouteNode>(size)};
  for (std::size_t from = 0; from < size; ++from) {
    for (std::size_t to = from + 1; to < size && to <= from + 3; ++to) {
      graph.nodes[from].edges.push_back({id_at<RouteNodeId>(to), 1 + random.next() % 9});
    }
  }
  return graph;
}

/// A graph in which every other node lies between the first and the last, so the search queue holds them all.
inline RouteGraph wide_graph(std::size_t size) {
  Random random = Random::stream(1, "wide");
  RouteGraph graph{.nodes = std::vector<RouteNode>(size)};
  for (std::size_t i = 1; i + 1 < size; ++i) {
    graph.nodes.front().edges.push_back({id_at<RouteNodeId>(i), random.next() % 1000});
    graph.nodes[i].edges.push_back({id_at<RouteNodeId>(size - 1), 1000 + random.next() % 1000});
  }
  return graph;
}

inline RouteNodeId last_node(const RouteGraph& graph) { return id_at<RouteNodeId>(graph.nodes.size() - 1); }

inline constexpr SearchBudget ample_budget{1'000'000, 1'000'000, 1'000'000, 1'000'000, 1'000'000};

}  // namespace roadtest::bench
