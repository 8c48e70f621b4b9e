// Shows that a search's time and memory depend on its budget, not on the size of its graph.

#include <algorithm>
#include <cstdlib>
#include <new>

#include <benchmark/benchmark.h>
#include <malloc.h>

#include "graphs.hpp"
#include "roadtest/routing/graph_search.hpp"

namespace {

struct HeapUse {
  std::size_t bytes = 0;
  std::size_t peak = 0;
};

HeapUse& heap_use() {
  static HeapUse use;
  return use;
}

}  // namespace

[[gnu::noinline]] void* operator new(std::size_t size) {
  void* memory = std::malloc(size);
  if (memory == nullptr) throw std::bad_alloc();
  heap_use().bytes += malloc_usable_size(memory);
  heap_use().peak = std::max(heap_use().peak, heap_use().bytes);
  return memory;
}

[[gnu::noinline]] void operator delete(void* memory) noexcept {
  heap_use().bytes -= malloc_usable_size(memory);
  std::free(memory);
}

void operator delete(void* memory, std::size_t /*size*/) noexcept { operator delete(memory); }

namespace roadtest {
namespace {

/// Times a budgeted search. Peak memory is measured on the first search, which allocates the scratch space.
void budgeted_search(benchmark::State& state, RouteGraph (*make_graph)(std::size_t), SearchBudget budget) {
  const RouteGraph graph = make_graph(state.range(0));
  GraphSearch search(graph);
  const auto run = [&] { return search.between_nodes({}, bench::last_node(graph), budget); };

  const std::size_t before = heap_use().peak = heap_use().bytes;
  const SearchReport report = run().report;
  state.counters["peak_heap_bytes"] = static_cast<double>(heap_use().peak - before);
  state.counters["discovered"] = static_cast<double>(report.discovered);
  const bool fits = state.range(0) <= budget.nodes;
  if (report.status != (fits ? SearchStatus::success : SearchStatus::exhausted) ||
      report.discovered != std::min(state.range(0), budget.nodes)) {
    state.SkipWithError("the search should discover every node that its budget allows");
  }
  for ([[maybe_unused]] auto iteration : state) benchmark::DoNotOptimize(run());
}

void sizes(benchmark::internal::Benchmark* timed) {
  timed->RangeMultiplier(10)->Range(1000, 100'000)->Unit(benchmark::kMicrosecond);
}

BENCHMARK_CAPTURE(budgeted_search, sparse_default, bench::sparse_graph, SearchBudget{})->Apply(sizes);
BENCHMARK_CAPTURE(budgeted_search, sparse_ample, bench::sparse_graph, bench::ample_budget)->Apply(sizes);
BENCHMARK_CAPTURE(budgeted_search, wide_default, bench::wide_graph, SearchBudget{})->Apply(sizes);
BENCHMARK_CAPTURE(budgeted_search, wide_ample, bench::wide_graph, bench::ample_budget)->Apply(sizes);

}  // namespace
}  // namespace roadtest
