// Compares the binary heap with a linear scan, both alone and in whole searches.

#include <algorithm>
#include <limits>
#include <utility>
#include <vector>

#include <benchmark/benchmark.h>

#include "graphs.hpp"
#include "roadtest/routing/graph_search.hpp"
#include "roadtest/search/min_heap.hpp"

namespace roadtest {
namespace {

using Entry = std::pair<std::int64_t, RouteNodeId>;
using Heap = MinHeap<Entry>;

class LinearQueue {
 public:
  bool empty() const { return entries_.empty(); }
  void push(const Entry& entry) { entries_.push_back(entry); }

  Entry pop() {
    std::iter_swap(std::ranges::min_element(entries_), entries_.end() - 1);
    const Entry least = entries_.back();
    entries_.pop_back();
    return least;
  }

 private:
  std::vector<Entry> entries_;
};

template <class Queue>
std::vector<Entry> drained(const std::vector<Entry>& entries) {
  Queue queue;
  for (const Entry& entry : entries) queue.push(entry);
  std::vector<Entry> popped;
  while (!queue.empty()) popped.push_back(queue.pop());
  return popped;
}

template <class Queue>
void fill_and_drain(benchmark::State& state) {
  Random random = Random::stream(1, "scores");
  std::vector<Entry> entries(state.range(0));
  for (std::size_t i = 0; i < entries.size(); ++i)
    entries[i] = {random.below(entries.size()), id_at<RouteNodeId>(i)};
  std::vector<Entry> sorted = entries;
  std::ranges::sort(sorted);
  if (drained<Queue>(entries) != sorted) state.SkipWithError("the entries came out of order");
  for ([[maybe_unused]] auto iteration : state) benchmark::DoNotOptimize(drained<Queue>(entries));
}

std::vector<RouteNodeId> by_linear_selection(const RouteGraph& graph) {
  std::vector<std::int64_t> costs(graph.nodes.size(), std::numeric_limits<std::int64_t>::max());
  std::vector<RouteNodeId> parents(graph.nodes.size());
  LinearQueue queue;
  costs.front() = 0;
  for (Entry next{}; next.second != bench::last_node(graph); next = queue.pop()) {
    const auto [cost, node] = next;
    if (cost > costs[index_of(node)]) continue;
    for (const RouteEdge& edge : graph.node(node).edges) {
      if (cost + edge.cost >= costs[index_of(edge.to)]) continue;
      costs[index_of(edge.to)] = cost + edge.cost;
      parents[index_of(edge.to)] = node;
      queue.push({cost + edge.cost, edge.to});
    }
  }
  std::vector<RouteNodeId> path{bench::last_node(graph)};
  while (path.back() != RouteNodeId{}) path.push_back(parents[index_of(path.back())]);
  std::ranges::reverse(path);
  return path;
}

void whole_search(benchmark::State& state, RouteGraph (*make_graph)(std::size_t), bool with_heap) {
  const RouteGraph graph = make_graph(state.range(0));
  GraphSearch search(graph);
  const auto by_heap = [&] {
    return search.between_nodes({}, bench::last_node(graph), bench::ample_budget).nodes;
  };
  if (by_heap() != by_linear_selection(graph)) state.SkipWithError("the two searches found different paths");
  for ([[maybe_unused]] auto iteration : state) {
    benchmark::DoNotOptimize(with_heap ? by_heap() : by_linear_selection(graph));
  }
}

void sizes(benchmark::internal::Benchmark* timed) {
  timed->RangeMultiplier(10)->Range(100, 10'000)->Unit(benchmark::kMicrosecond);
}

BENCHMARK_TEMPLATE(fill_and_drain, Heap)->Apply(sizes);
BENCHMARK_TEMPLATE(fill_and_drain, LinearQueue)->Apply(sizes);
BENCHMARK_CAPTURE(whole_search, sparse_heap, bench::sparse_graph, true)->Apply(sizes);
BENCHMARK_CAPTURE(whole_search, sparse_linear, bench::sparse_graph, false)->Apply(sizes);
BENCHMARK_CAPTURE(whole_search, wide_heap, bench::wide_graph, true)->Apply(sizes);
BENCHMARK_CAPTURE(whole_search, wide_linear, bench::wide_graph, false)->Apply(sizes);

}  // namespace
}  // namespace roadtest
