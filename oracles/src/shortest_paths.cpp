#include "shortest_paths.hpp"

#include <algorithm>
#include <limits>
#include <numeric>
#include <stdexcept>

#include <boost/graph/compressed_sparse_row_graph.hpp>
#include <boost/graph/dijkstra_shortest_paths.hpp>
#include <fmt/format.h>

#include "roadtest/base/diagnostic.hpp"

namespace roadtest {
namespace {

/// A saturating sum: exact below `saturated`, which stands for every larger value.
using Sum = std::uint64_t;
constexpr Sum saturated = Sum{1} << 63;
constexpr Sum no_path = std::numeric_limits<Sum>::max();

constexpr Sum plus(Sum a, Sum b) {
  if (a == no_path || b == no_path) return no_path;
  return a >= saturated - b ? saturated : a + b;
}

std::optional<std::int64_t> answer(Sum least) {
  if (least == no_path) return std::nullopt;
  if (least == saturated) throw std::overflow_error("the least cost does not fit in 64 bits");
  return static_cast<std::int64_t>(least);
}

class BoostDijkstra final : public ShortestPaths {
 public:
  explicit BoostDijkstra(const Digraph& graph) {
    std::vector<std::pair<std::size_t, std::size_t>> ends;
    std::vector<Sum> costs;
    for (std::size_t from = 0; from < graph.size(); ++from) {
      for (const CostedVertex& arc : graph[from]) {
        ends.emplace_back(from, arc.vertex);
        costs.push_back(static_cast<Sum>(arc.cost));
      }
    }
    graph_ = Graph(boost::edges_are_sorted, ends.begin(), ends.end(), costs.begin(), graph.size());
  }

  std::optional<std::int64_t> least(std::span<const CostedVertex> starts,
                                    std::span<const CostedVertex> goals) const override {
    // Multi-source Dijkstra: each start begins at its own cost.
    std::vector<Sum> distance(num_vertices(graph_), no_path);
    std::vector<std::size_t> sources;
    for (const auto& [vertex, cost] : starts) {
      if (distance[vertex] == no_path) sources.push_back(vertex);
      distance[vertex] = std::min(distance[vertex], static_cast<Sum>(cost));
    }
    const auto index = get(boost::vertex_index, graph_);
    std::vector<boost::default_color_type> colours(distance.size(), boost::white_color);
    boost::dijkstra_shortest_paths_no_init(
        graph_, sources.begin(), sources.end(), boost::dummy_property_map(),
        boost::make_iterator_property_map(distance.begin(), index), get(boost::edge_bundle, graph_), index,
        std::less<>(), plus, Sum{0}, boost::default_dijkstra_visitor(),
        boost::make_iterator_property_map(colours.begin(), index));

    Sum best = no_path;
    for (const auto& [vertex, cost] : goals) best = std::min(best, plus(distance[vertex], cost));
    return answer(best);
  }

 private:
  using Graph = boost::compressed_sparse_row_graph<boost::directedS, boost::no_property, Sum>;

  Graph graph_;
};

class FloydWarshall final : public ShortestPaths {
 public:
  explicit FloydWarshall(const Digraph& graph) : size_(graph.size()), table_(size_ * size_, no_path) {
    for (std::size_t from = 0; from < size_; ++from) {
      at(from, from) = 0;
      for (const auto& [to, cost] : graph[from]) at(from, to) = std::min<Sum>(at(from, to), cost);
    }
    for (const std::size_t via : least_connected_first(graph)) allow_paths_through(via);
  }

  std::optional<std::int64_t> least(std::span<const CostedVertex> starts,
                                    std::span<const CostedVertex> goals) const override {
    Sum best = no_path;
    for (const CostedVertex& in : starts) {
      for (const CostedVertex& out : goals) {
        best = std::min(best, plus(plus(in.cost, table_[in.vertex * size_ + out.vertex]), out.cost));
      }
    }
    return answer(best);
  }

 private:
  /// The order of the intermediate vertices. Any order is correct; this order keeps the table sparse for
  /// longest.
  static std::vector<std::size_t> least_connected_first(const Digraph& graph) {
    std::vector<std::size_t> order(graph.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](std::size_t vertex) { return graph[vertex].size(); });
    return order;
  }

  Sum& at(std::size_t from, std::size_t to) { return table_[from * size_ + to]; }

  void allow_paths_through(std::size_t via) {
    std::vector<std::pair<std::size_t, Sum>> onward;
    for (std::size_t to = 0; to < size_; ++to) {
      if (at(via, to) != no_path) onward.emplace_back(to, at(via, to));
    }
    for (std::size_t from = 0; from < size_; ++from) {
      const Sum there = at(from, via);
      if (there == no_path) continue;
      for (const auto& [to, rest] : onward) at(from, to) = std::min(at(from, to), plus(there, rest));
    }
  }

  std::size_t size_;
  std::vector<Sum> table_;
};

}  // namespace

std::unique_ptr<ShortestPaths> shortest_paths(const Digraph& graph, RouteOracle oracle) {
  if (oracle == RouteOracle::dijkstra) return std::make_unique<BoostDijkstra>(graph);
  if (graph.size() > most_lanes_for_floyd_warshall) {
    throw InputError(
        fmt::format("floyd_warshall takes at most {} driving lanes, and this map has {}; use dijkstra",
                    most_lanes_for_floyd_warshall, graph.size()));
  }
  return std::make_unique<FloydWarshall>(graph);
}

}  // namespace roadtest
